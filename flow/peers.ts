/** The figures of other open cores, which ours are compared with. They are records, and are not measured again here. */

/** Belongs beside every comparison with a peer. */
export const PEER_CAVEAT = 'None of the peers was tuned for Lattice parts.';

/** How the figures that are not marked as published were measured. */
export const PEER_METHOD =
  'They were measured in January 2027 by the same method, with Yosys 0.69 and nextpnr 0.7: the median of seeds 1 to 3.';

export interface Peer {
  /** Short enough for a plot. */
  readonly name: string;
  /** The GitHub repository and commit. */
  readonly source: string;
  /** The generator whose cores do the same work. */
  readonly generator: 'barrett' | 'butterfly' | 'ntt';
  readonly target: string;
  readonly luts: number;
  /** Not recorded on iCE40, where each flip-flop is part of a logic cell that `luts` counts. */
  readonly ffs?: number;
  readonly dsps: number;
  readonly brams: number;
  readonly fmaxMHz: number;
  /** Recorded for polynomial engines only. */
  readonly cycles?: {
    readonly product: number;
    readonly ntt?: number;
    readonly intt?: number;
    readonly basemul?: number;
  };
}

const HOPE = 'HWSec-CSIC/hope-mlkem@38dce0d';
const POLMUL = { source: 'acmert/kyber-polmul-hw@fc98b6a', generator: 'ntt' } as const;
const K_RED = 'axytho/KyberButterflyCollection@46421ff';

// prettier-ignore
export const PEERS: readonly Peer[] = [
  // Its product is the sum of its operations.
  { name: 'hope-mlkem NTT', source: HOPE, generator: 'ntt', target: 'ecp5-25k',
    luts: 2546, ffs: 1327, dsps: 4, brams: 5, fmaxMHz: 106.8, cycles: { ntt: 532, intt: 532, basemul: 140, product: 1736 } },
  { name: 'kyber-polmul-hw pe1', ...POLMUL, target: 'ecp5-25k',
    luts: 1642, ffs: 587, dsps: 1, brams: 5, fmaxMHz: 79.0, cycles: { ntt: 905, intt: 905, basemul: 648, product: 3363 } },
  { name: 'kyber-polmul-hw pe4', ...POLMUL, target: 'ecp5-25k',
    luts: 4630, ffs: 1339, dsps: 4, brams: 18, fmaxMHz: 87.5, cycles: { ntt: 233, intt: 234, basemul: 168, product: 868 } },
  { name: 'kyber-polmul-hw pe16', ...POLMUL, target: 'ecp5-85k',
    luts: 17_247, ffs: 4546, dsps: 16, brams: 70, fmaxMHz: 78.7, cycles: { ntt: 70, intt: 72, basemul: 48, product: 260 } },
  { name: 'kyber-polmul-hw pe1', ...POLMUL, target: 'ice40-up5k',
    luts: 1726, dsps: 1, brams: 6, fmaxMHz: 30.5, cycles: { product: 3363 } },
  { name: 'kyber-polmul-hw pe4', ...POLMUL, target: 'ice40-up5k',
    luts: 4395, dsps: 4, brams: 19, fmaxMHz: 29.7, cycles: { product: 868 } },
  { name: 'xingyf14 Barrett', source: 'xingyf14/CRYSTALS-Kyber@70aaad3', generator: 'barrett', target: 'ecp5-25k',
    luts: 198, ffs: 128, dsps: 1, brams: 0, fmaxMHz: 144.0 },
  { name: 'axytho K-RED', source: K_RED, generator: 'barrett', target: 'ecp5-25k',
    luts: 141, ffs: 92, dsps: 1, brams: 0, fmaxMHz: 143.7 },
  { name: 'axytho butterfly', source: K_RED, generator: 'butterfly', target: 'ecp5-25k',
    luts: 349, ffs: 263, dsps: 1, brams: 0, fmaxMHz: 119.1 },
];

/** A complete ML-KEM-768. Sizes are in the units of different devices, so they stay text. */
export interface KemPeer {
  readonly name: string;
  readonly source: string;
  readonly basis: 'measured' | 'published';
  readonly device: string;
  readonly size: string;
  /** Absent where there is no routed clock. */
  readonly fmaxMHz?: number;
  readonly cycles: { readonly keygen: number; readonly encaps: number; readonly decaps: number };
  readonly note: string;
}

export const KEM_PEERS: readonly KemPeer[] = [
  {
    name: 'hope-mlkem',
    source: HOPE,
    basis: 'measured',
    device: 'ecp5-85k',
    size: '37,390 LUT4, 8 DSP, 46 BRAM',
    cycles: { keygen: 4254, encaps: 5751, decaps: 7799 },
    note: 'Unmasked. Routing was stopped unfinished after 8 minutes; the placement estimate was 31 MHz.',
  },
  {
    name: 'Xing and Li',
    source: 'TCHES 2021',
    basis: 'published',
    device: 'Artix-7',
    size: '7,412 LUT6, 2 DSP, 3 BRAM',
    fmaxMHz: 161,
    cycles: { keygen: 6316, encaps: 7925, decaps: 10_049 },
    note: 'Kyber, before FIPS 203.',
  },
  {
    name: 'pqm4',
    source: 'mupq/pqm4@004a9e1',
    basis: 'published',
    device: 'Cortex-M4',
    size: 'software',
    cycles: { keygen: 632_000, encaps: 656_000, decaps: 706_000 },
    note: 'Kyber, before FIPS 203. Cycles are rounded to thousands.',
  },
];
