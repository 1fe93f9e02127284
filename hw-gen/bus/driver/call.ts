/** A call of the C driver. Each is declared twice: one that blocks, and one that only starts the command. */
import { fill } from '../../hdl/text.ts';

export type Code = Record<'declarations' | 'definitions', string>;

export interface Buffer {
  readonly name: string;
  /** As a parameter, without `const`. */
  readonly declaration: string;
  /** Its length, as a C expression. */
  readonly bytes: string;
}

export interface Call {
  readonly name: string;
  readonly doc: string;
  /** The `unsigned` parameters, which come before the buffers. */
  readonly numbers: readonly string[];
  readonly inputs: readonly Buffer[];
  readonly outputs: readonly Buffer[];
  /** C conditions that the arguments must meet. */
  readonly checks: readonly string[];
  /** C expressions, whose OR is the word for COMMAND. */
  readonly command: readonly string[];
}

/** A packet has at most this many byte strings. */
const BUFFERS = 2;

/** A C comment, filled to the line's length. */
export function comment(text: string): string {
  return `/*${fill(text.split(' '), ' * ').join('\n').slice(2)} */`;
}

function signature(name: string, first: string, { numbers, inputs, outputs }: Call): string {
  const buffers = [...inputs.map((each) => `const ${each.declaration}`), ...outputs.map((each) => each.declaration)];
  const head = [first, ...numbers.map((each) => `unsigned ${each}`)].join(', ');
  return `int kf_${name}(${buffers.length > 0 ? `${head},\n    ${buffers.join(', ')}` : head})`;
}

export function codeOf(call: Call): Code {
  const { name, doc, numbers, inputs, outputs, checks, command } = call;
  const blocking = signature(name, 'uintptr_t base', call);
  const starting = signature(`${name}_start`, 'uintptr_t base, kf_job *job', call);
  const spans = (buffers: readonly Buffer[]): string =>
    Array.from({ length: BUFFERS }, (_, i) => (buffers[i] ? `${buffers[i].name}, ${buffers[i].bytes}` : '0, 0')).join(
      ', ',
    );
  const names = [...numbers, ...[...inputs, ...outputs].map((buffer) => buffer.name)];
  return {
    declarations: `${comment(doc)}\n${blocking};\n${starting};`,
    definitions: `${starting} {
  const int valid = ${checks.join(' &&\n    ')};
  const uint32_t command = ${command.join(' |\n    ')};
  SET_OUTPUTS(${spans(outputs)});
  return start(base, job, valid ? command : NO_COMMAND, ${spans(inputs)});
}

${blocking} {
  kf_job job;
  kf_${name}_start(base, &job, ${names.join(', ')});
  return kf_finish(base, &job);
}`,
  };
}

export function joinCode(parts: readonly Partial<Code>[]): Code {
  const join = (key: keyof Code): string => parts.flatMap((part) => part[key] ?? []).join('\n\n');
  return { declarations: join('declarations'), definitions: join('definitions') };
}
