/**
 * Streams follow AXI4-Stream: a beat moves on a clock edge where valid and ready are both high; valid never waits for
 * ready; once valid is high, it and the data stay until the beat has moved.
 */
import { implies } from './logic.ts';
import { BIT, type Range, contains, formatRange } from './range.ts';
import { HdlError, type Signal, requireWithin, signal } from './signal.ts';

export interface Port {
  readonly name: string;
  readonly range: Range;
  readonly doc: string;
}

export interface StreamType<Field extends string = string> {
  readonly fields: readonly (Port & { readonly name: Field })[];
  /** A stream that never stalls has no ready: each beat must be taken in the cycle in which it is offered. */
  readonly stalls: boolean;
}

export function streamType<Field extends string>(
  payload: Record<Field, readonly [values: Range, doc: string]>,
  { stalls }: { readonly stalls: boolean },
): StreamType<Field> {
  return { fields: portList(payload), stalls };
}

export function portList<Name extends string>(
  ports: Record<Name, readonly [values: Range, doc: string]>,
): (Port & { readonly name: Name })[] {
  return (Object.keys(ports) as Name[]).map((name) => ({ name, range: ports[name][0], doc: ports[name][1] }));
}

/** The end at which beats arrive: a module's own sink, or a source of one of its instances. */
export interface Incoming<Field extends string = string> {
  readonly name: string;
  readonly type: StreamType<Field>;
  readonly valid: Signal;
  readonly payload: Record<Field, Signal>;
  /** Called once. If the stream never stalls it may be left out, and otherwise asserts that `ready` meets each beat. */
  readonly accept: (ready: Signal) => void;
}

/** The end to which beats are sent: a module's own source, or a sink of one of its instances. */
export interface Outgoing<Field extends string = string> {
  readonly name: string;
  readonly type: StreamType<Field>;
  readonly ready: Signal;
  send(valid: Signal, payload: Record<Field, Signal>): void;
}

export type StreamPorts = Readonly<Record<string, readonly [type: StreamType, doc: string]>>;
type FieldOf<Entry extends StreamPorts[string]> = Entry[0]['fields'][number]['name'];
export type IncomingEnds<Ports extends StreamPorts> = {
  readonly [Name in keyof Ports]: Incoming<FieldOf<Ports[Name]>>;
};
export type OutgoingEnds<Ports extends StreamPorts> = {
  readonly [Name in keyof Ports]: Outgoing<FieldOf<Ports[Name]>>;
};

/** The plain ports of some streams: those that go with the beats, and those that go against them. */
export function flatten(streams: StreamPorts): Record<'forward' | 'backward', Port[]> {
  const entries = Object.entries(streams);
  return {
    forward: entries.flatMap(([name, [{ fields, stalls }, doc]]) => [
      { name: `${name}_valid`, range: BIT, doc: `${doc}: a beat ${stalls ? 'is offered' : 'moves; it cannot wait'}` },
      ...fields.map((field) => ({ ...field, name: `${name}_${field.name}` })),
    ]),
    backward: entries
      .filter(([, [{ stalls }]]) => stalls)
      .map(([name, [, doc]]) => ({ name: `${name}_ready`, range: BIT, doc: `${doc}: a beat can be taken` })),
  };
}

/** The plain ports behind some ends: a module's own, or an instance's. */
export interface Terminals {
  /** What stands before a stream's name in a message. */
  readonly path: string;
  readonly read: (port: string) => Signal;
  readonly drive: (port: string, value: Signal) => void;
  readonly assert: (name: string, condition: Signal, message: string) => void;
  /** The names of the ends that are not connected yet. */
  readonly open: Set<string>;
}

function close({ open }: Terminals, name: string): void {
  if (!open.delete(name)) throw new HdlError(`${name} is connected twice`);
}

function incoming(terminals: Terminals, stream: string, type: StreamType): Incoming {
  const name = `${terminals.path}.${stream}`;
  const readValid = (): Signal => {
    if (!type.stalls) terminals.open.delete(name);
    return terminals.read(`${stream}_valid`);
  };
  terminals.open.add(name);
  return {
    name,
    type,
    get valid() {
      return readValid();
    },
    payload: Object.fromEntries(type.fields.map((field) => [field.name, terminals.read(`${stream}_${field.name}`)])),
    accept(ready) {
      requireWithin(ready, BIT, `the ready of ${name}`);
      if (!type.stalls) {
        const message = `a beat of ${stream} was lost: it cannot wait, and its receiver was not ready`;
        return terminals.assert(`${stream}_taken`, implies(readValid(), ready), message);
      }
      close(terminals, name);
      terminals.drive(`${stream}_ready`, ready);
    },
  };
}

function outgoing(terminals: Terminals, stream: string, type: StreamType): Outgoing {
  const name = `${terminals.path}.${stream}`;
  terminals.open.add(name);
  return {
    name,
    type,
    ready: type.stalls ? terminals.read(`${stream}_ready`) : signal(1),
    send(valid, payload) {
      const given = Object.entries(payload).map(([field, { range }]) => ({ name: field, range }));
      const reason = mismatch(given, type.fields);
      if (reason) throw new HdlError(`cannot send to ${name}: ${reason}`);
      requireWithin(valid, BIT, `the valid of ${name}`);
      close(terminals, name);
      terminals.drive(`${stream}_valid`, valid);
      for (const field of type.fields) terminals.drive(`${stream}_${field.name}`, payload[field.name]!);
    },
  };
}

export function incomingEnds<Ports extends StreamPorts>(terminals: Terminals, ports: Ports): IncomingEnds<Ports> {
  const ends = Object.entries(ports).map(([name, [type]]) => [name, incoming(terminals, name, type)]);
  return Object.fromEntries(ends) as IncomingEnds<Ports>;
}

export function outgoingEnds<Ports extends StreamPorts>(terminals: Terminals, ports: Ports): OutgoingEnds<Ports> {
  const ends = Object.entries(ports).map(([name, [type]]) => [name, outgoing(terminals, name, type)]);
  return Object.fromEntries(ends) as OutgoingEnds<Ports>;
}

export function mismatch(sent: readonly Omit<Port, 'doc'>[], taken: readonly Port[]): string | undefined {
  for (const { name, range } of taken) {
    const source = sent.find((field) => field.name === name);
    if (!source) return `the sender has no "${name}"`;
    if (!contains(range, source.range)) {
      return `"${name}" holds ${formatRange(range)}, but is given ${formatRange(source.range)}`;
    }
  }
  const extra = sent.find(({ name }) => !taken.some((field) => field.name === name));
  return extra && `the receiver has no "${extra.name}"`;
}

export function link(from: Incoming, to: Outgoing): void {
  const reason = mismatch(from.type.fields, to.type.fields);
  if (reason) throw new HdlError(`cannot link ${from.name} to ${to.name}: ${reason}`);
  to.send(from.valid, from.payload);
  from.accept(to.ready);
}
