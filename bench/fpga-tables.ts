/** The tables of docs/results.md. */
import { type Measurement, summarisePeer } from '../flow/measure.ts';
import { KEM_PEERS, PEERS } from '../flow/peers.ts';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { PRESETS } from '../hw-gen/presets.ts';
import { labelOf } from './fpga-publishing.ts';

export type Result = Measurement & { readonly design: string };
type Row = Omit<Result, 'tools'>;

const count = (value: number | undefined): string => value?.toLocaleString('en') ?? '';

const COLUMNS = {
  Design: (row: Row) => (row.design in PRESETS ? labelOf(row) : row.design),
  Target: ({ target }: Row) => target,
  LUT4: ({ luts }: Row) => count(luts),
  FF: ({ ffs }: Row) => count(ffs || undefined),
  DSP: ({ dsps }: Row) => count(dsps),
  BRAM: ({ brams }: Row) => count(brams),
  MHz: ({ fmaxMHz, nextpnrMHz, capped }: Row) => `${fmaxMHz.toFixed(1)}${capped ? ` (${nextpnrMHz.toFixed(1)})` : ''}`,
  Cycles: ({ work }: Row) => count(work?.cycles),
  µs: ({ microseconds }: Row) => count(Number(microseconds!.toPrecision(3))),
  'Area-time': ({ areaTime }: Row) => count(Number(areaTime!.toPrecision(3))),
};

function tableOf(rows: readonly Row[], columns: number): string {
  const shown = Object.entries(COLUMNS).slice(0, columns);
  return markdownTable(
    shown.map(([name]) => name),
    rows.map((row) => shown.map(([, cell]) => cell(row))),
  );
}

/** By the name in the comment that marks each one's place. */
export function resultTables(results: readonly Result[]): Record<string, string> {
  const rowsOf = (...generators: string[]): Row[] =>
    [
      ...results.filter(({ design }) => generators.includes(PRESETS[design]!.generator)),
      ...PEERS.filter(({ generator }) => generators.includes(generator)).map((peer) => ({
        design: peer.name,
        ...summarisePeer(peer),
      })),
    ].toSorted((a, b) => a.target.slice(0, 3).localeCompare(b.target.slice(0, 3)));
  const kemRow = (name: string, cycles: Readonly<Record<string, number>>, note: string): string[] => {
    const parts = ['keygen', 'encaps', 'decaps'].map((operation) => cycles[operation]!);
    return [name, ...[...parts, parts.reduce((a, b) => a + b)].map(count), note];
  };
  // A core has the same cycles behind any front end.
  const coreCycles = new Map(rowsOf('mlkem').map(({ design, cycles }) => [design, cycles]));
  const kemCycles = [
    ...[...coreCycles].flatMap(([design, cycles]) =>
      Object.entries(cycles!).map(([set, each]) =>
        kemRow(`**${design}**, ${set}`, each as Record<string, number>, 'Simulated.'),
      ),
    ),
    ...KEM_PEERS.map(({ name, basis, device, size, cycles, note }) =>
      kemRow(`${name}, 768`, cycles, `${device}, ${size}; ${basis}. ${note}`),
    ),
  ];
  const tools = new Set(
    results.map((result) => `Yosys ${result.tools['yosys']} and nextpnr ${result.tools['nextpnr']}`),
  );
  return {
    tools: `These figures are from ${[...tools].join(', or ')}.`,
    products: tableOf(rowsOf('ntt'), 10),
    arithmetic: tableOf(rowsOf('barrett', 'butterfly'), 7),
    keccak: tableOf(rowsOf('keccak'), 9),
    cores: tableOf(rowsOf('mlkem'), 9),
    cycles: markdownTable(['Core', 'KeyGen', 'Encaps', 'Decaps', 'Sum', 'Note'], kemCycles),
  };
}
