/** Hardware results as text for people. */
import type { Measurement } from '../flow/measure.ts';
import type { CaseFailure, Verification } from '../flow/verify.ts';
import { findTarget } from '../fpga/targets.ts';
import type { Resources } from '../fpga/vendors.ts';
import type { Cycles } from '../sim/suite.ts';
import { type VectorReport, casesIn, reasonLines } from '../sim/vectors/report.ts';
import { table } from './output.ts';

const MAX_FAILURES_SHOWN = 5;

export const count = (value: number): string => value.toLocaleString('en');

function cyclesText(cycles: Cycles): string {
  return Object.entries(cycles)
    .map(([name, value]) => `${name} ${typeof value === 'number' ? count(value) : `(${cyclesText(value)})`}`)
    .join(', ');
}

export type VerifyResult = Omit<Verification, 'failures'> & {
  readonly design: string;
  /** "RTL", or the netlist's target. */
  readonly level: string;
  readonly failures: readonly (CaseFailure & { readonly repeat: string })[];
};

const counted = (value: number, noun: string): string => `${value} ${noun}${value === 1 ? '' : 's'}`;

function vectorLines({ file, answers, records, cases, passed, failed, notRun }: VectorReport): string[] {
  const holds = `${counted(records, 'record')}, ${counted(cases, 'case')}`;
  return [
    `  ${file}${answers ? ` with ${answers}` : ''}: ${holds}: ${passed} passed, ${failed} failed, ${casesIn(notRun)} not run`,
    ...reasonLines(notRun).map((line) => `    ${line}`),
  ];
}

export function verificationText(result: VerifyResult): string {
  const { design, level, seed, simulators, vectors, cycles, heldCycles, eraseCycles, failures, waves } = result;
  return [
    `${design} (${level}), seed ${seed}: ${failures.length === 0 ? 'PASS' : 'FAIL'}`,
    ...simulators.map(({ name, version, passed, failed, notRun }) => {
      const rest = notRun.length > 0 ? `; ${notRun.length} too long to run here, unless named with --case` : '';
      return `  ${name} ${version}: ${passed} passed, ${failed} failed${rest}`;
    }),
    ...vectors.flatMap(vectorLines),
    ...(Object.keys(cycles).length > 0 ? [`  cycles: ${cyclesText(cycles)}`] : []),
    ...(heldCycles ? [`  held cycles: ${cyclesText(heldCycles)}`] : []),
    ...(eraseCycles === undefined ? [] : [`  erasing: the next command waited at most ${count(eraseCycles)} cycles`]),
    ...(waves ? [`  waves: ${waves}`] : []),
    ...failures
      .slice(0, MAX_FAILURES_SHOWN)
      .map((failure) => `\n${failure.case} in ${failure.simulator}: ${failure.message}\n  ${failure.repeat}`),
    ...(failures.length > MAX_FAILURES_SHOWN
      ? [`\n${failures.length - MAX_FAILURES_SHOWN} more failures; --json lists them all`]
      : []),
  ].join('\n');
}

export function designTitle({ design, bus }: { readonly design: string; readonly bus?: string }): string {
  return bus ? `${design} with its ${bus} front end` : design;
}

export function resourceCells({ luts, ffs, dsps, brams, sprams }: Resources): string[] {
  return [count(luts), count(ffs), count(dsps), sprams > 0 ? `${brams} (${sprams} SPRAM)` : count(brams)];
}

export function toolsLine({ tools }: Pick<Measurement, 'tools'>): string {
  const versions = Object.entries(tools).map((tool) => tool.join(' '));
  return `  tools: ${versions.join(', ')}`;
}

export function measurementText(result: Measurement & { readonly design: string }): string {
  const { target, cycles, work, microseconds, areaTime, seeds } = result;
  const timed = work ? [count(work.cycles), count(microseconds!), count(areaTime!)] : [];
  const head = [
    findTarget(target).vendor.lutName,
    'FF',
    'DSP',
    'BRAM',
    'Area',
    'MHz',
    ...(timed.length > 0 ? ['Cycles', 'µs', 'Area-time'] : []),
  ];
  const cap = result.capped
    ? `; capped at ${result.fmaxMHz} MHz, because nextpnr does not time the inside of hard blocks`
    : '';
  return [
    `${designTitle(result)} on ${target}, placed and routed`,
    table(head, [[...resourceCells(result), count(result.area), result.fmaxMHz.toFixed(1), ...timed]]),
    `  nextpnr's MHz: ${seeds.map(({ seed, mhz }) => `${mhz.toFixed(1)} (seed ${seed})`).join(', ')}${cap}`,
    ...(cycles ? [`  µs are for ${work!.name}`, `  simulated cycles: ${cyclesText(cycles)}`] : []),
    `  critical path: ${result.criticalPath.map(({ signal, ns }) => `${signal} (${ns.toFixed(1)} ns)`).join(' -> ')}`,
    toolsLine(result),
  ].join('\n');
}
