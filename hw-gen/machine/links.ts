/** The switches that a machine's links become. A link is open when each of its routed ends says so. */
import type { Body } from '../hdl/body.ts';
import { all, any, firstOf, oneOf } from '../hdl/logic.ts';
import { type Signal, signal } from '../hdl/signal.ts';
import type { Incoming, Outgoing } from '../hdl/stream.ts';
import { type Port, identifier } from './topology.ts';

export interface Ends {
  readonly source: (port: Port) => Incoming;
  readonly sink: (port: Port) => Outgoing;
  /** For a routed port: a bit for each of its peers. */
  readonly route: (port: Port) => Signal;
}

function atMostOne(flags: readonly Signal[]): Signal {
  return any(...flags.map((flag, i) => flag.and(any(...flags.slice(0, i))))).not();
}

export function wireLinks(m: Body, ports: readonly Port[], { source, sink, route }: Ends): void {
  const names = (port: Port, peer: Port): Signal =>
    port.routed ? route(port).bit(port.peers.indexOf(peer)) : signal(1);
  const isOpen = (from: Port, to: Port): Signal => names(from, to).and(names(to, from));

  for (const to of ports.filter(({ sends }) => !sends)) {
    m.comment(`To ${to.id}, from ${to.peers.map(({ id }) => id).join(', ')}.`);
    const offers = to.peers.map((from) =>
      m.wire(`${identifier(from)}_to_${identifier(to)}`, source(from).valid.and(isOpen(from, to))),
    );
    if (offers.length > 1) m.assert(`${identifier(to)}_has_one_sender`, atMostOne(offers), `two beats met at ${to.id}`);
    const merged = (field: string): Signal => {
      const values = to.peers.map((from) => source(from).payload[field]!);
      if (to.routed) return oneOf(to.peers.map((from, i) => [names(to, from), values[i]!]));
      // With no beat on offer the first link's data passes, which saves a gate for each bit.
      return firstOf(offers.map((offer, i) => [offer, values[i]!] as const).slice(1), values[0]!);
    };
    sink(to).send(any(...offers), Object.fromEntries(to.type.fields.map(({ name }) => [name, merged(name)])));
  }

  m.comment('Each source learns whether its beat is taken.');
  for (const from of ports.filter(({ sends }) => sends)) {
    const takers = from.peers.map((to) => isOpen(from, to).and(sink(to).ready));
    if (from.type.stalls) {
      const single = source(from).valid.not().or(atMostOne(takers));
      if (takers.length > 1)
        m.assert(`${identifier(from)}_has_one_taker`, single, `two units took a beat of ${from.id}`);
      source(from).accept(any(...takers));
    } else {
      source(from).accept(all(any(...takers), ...from.peers.map((to) => isOpen(from, to).not().or(sink(to).ready))));
    }
  }
}
