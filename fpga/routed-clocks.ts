/** The complete cores' clocks after routing. Written by `npm run bench:fpga -- --publish`. */
export const ROUTED_CLOCKS: readonly { design: string; target: string; mhz: number }[] = [
  { design: 'mlkem-small', target: 'ice40-up5k', mhz: 42.61 },
  { design: 'mlkem-fast', target: 'ecp5-45k', mhz: 88.41 },
  { design: 'mlkem-vault', target: 'ecp5-45k', mhz: 87.74 },
];
