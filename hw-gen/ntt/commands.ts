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
} as const;

export type Command = keyof typeof COMMANDS;
export const COMMAND_NAMES = Object.keys(COMMANDS) as Command[];
