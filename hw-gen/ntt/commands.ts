/** The engine's commands. A command's code is its position here. */
export const COMMANDS = {
  load: 'dst = the next polynomial on the input stream',
  unload: 'a goes to the output stream',
  ntt: 'dst = NTT(a)',
  intt: 'dst = NTT^-1(a), with the factor 1/128',
  basemul: 'dst = MultiplyNTTs(a, b)',
  mac: 'dst = dst + MultiplyNTTs(a, b)',
  add: 'dst = a + b',
  sub: 'dst = a - b',
  ntt2: 'a = NTT(a) and b = NTT(b), for two different slots',
} as const;

export type Command = keyof typeof COMMANDS;
export const COMMAND_NAMES = Object.keys(COMMANDS) as Command[];

/** With this many butterflies a layer is no longer than the pipeline, and ntt2 fills the gaps that ntt would leave. */
const PAIRING_BUTTERFLIES = 8;

export function commandsOf(butterflies: number): Command[] {
  return COMMAND_NAMES.filter((command) => command !== 'ntt2' || butterflies >= PAIRING_BUTTERFLIES);
}
