/** The tables that the report's page and the docs share. A CPU time has half the width of its 95% interval beside it. */
import { COLUMNS, type Share } from '../../src/evaluation/breakdown.ts';
import { figure } from '../../src/evaluation/claims.ts';
import { KEM_STEPS } from '../../src/evaluation/kem-experiment.ts';
import type { Footprint } from '../../src/evaluation/memory.ts';
import type { Figures, Platform } from '../../src/evaluation/platforms.ts';
import { marginOf } from '../../src/evaluation/statistics.ts';
import { handshakeName, type Table, withMargin } from '../text.ts';
import { COMPONENT_NAMES } from './plots.ts';

export const gapOf = ({ sum, whole }: Share): number => sum / whole - 1;

export function operationsTable(platforms: readonly Platform[]): Table {
  const rows = platforms.flatMap((platform) => {
    const cell = (pick: (figures: Figures) => number): string =>
      withMargin(pick(platform), marginOf(platform.byRound.map(pick)));
    return platform.operations.map(({ kem }, index) => [
      platform.name,
      kem,
      ...KEM_STEPS.map((step) => cell(({ operations }) => operations[index]![step])),
      cell(({ x25519 }) => x25519),
    ]);
  });
  return [['Platform', 'Set', 'KeyGen', 'Encaps', 'Decaps', 'X25519'], rows];
}

export function sharesTable(shares: readonly Share[]): Table {
  return [
    ['Handshake', 'Side', ...Object.values(COMPONENT_NAMES), 'Sum', 'Whole', 'Gap'],
    shares.map((share) => [
      share.kem === 'none' ? handshakeName(share.kem) : `${share.kem}, ${share.backend}`,
      share.hop === 'circuit' ? share.role : `${share.role}, hop ${share.hop}`,
      ...COLUMNS.map((column) => withMargin(share[column], share.margins[column])),
      `${(100 * gapOf(share)).toFixed(1)}%`,
    ]),
  ];
}

export function memoryTable(memory: readonly Footprint[]): Table {
  return [
    ['Side', 'Handshake', 'At once', 'Heap, B', 'Buffers, B', 'Resident, B', 'All, MiB'],
    memory.map(({ role, kem, count, heap, outsideHeap, resident }) => [
      role,
      handshakeName(kem),
      count.toLocaleString('en-US'),
      ...[heap, outsideHeap, resident, (count * resident) / 2 ** 20].map(figure),
    ]),
  ];
}
