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
  product: 'dst = a * b in the ring, for two different slots; first a and b become their NTTs',
} as const;

export type Command = keyof typeof COMMANDS;
export const COMMAND_NAMES = Object.keys(COMMANDS) as Command[];

/**
 * With many butterflies a layer is no longer than the pipeline. These commands fill the gaps that the others would
 * leave, by working on two slots in turn. Each is there from this many butterflies on.
 */
const PAIRED: Partial<Record<Command, number>> = { ntt2: 8, product: 16 };

export function isPaired(command: Command): boolean {
  return command in PAIRED;
}

export function commandsOf(butterflies: number): Command[] {
  return COMMAND_NAMES.filter((command) => butterflies >= (PAIRED[command] ?? 1));
}
