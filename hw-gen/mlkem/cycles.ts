/** The scheduler's estimates of a core's cycles, for its datasheet. */
import type { KemName } from '../../src/mlkem/params.ts';
import type { Issued } from '../machine/timeline.ts';
import type { KemCore } from './core.ts';
import { KEM_COMMANDS, type KemCommand } from './interface.ts';
import { ERASE_PROGRAM, programName } from './program/programs.ts';
import { requestOf } from './program/requests.ts';

/** The control decodes the command and launches its program, and the sequencer fetches the first instruction. */
const START_CYCLES = 6;

function usesPort(port: string): (issued: Issued) => boolean {
  return ({ step }) =>
    step.instructions.some(({ routes }) => Object.values(routes).some((peers) => peers.some(({ id }) => id === port)));
}

/** To the last output word: from the first input word, or for a slot's command from the command. */
export function estimateCycles({ machine, programs }: KemCore, set: KemName, command: KemCommand): number {
  const request = requestOf(command);
  const runs = programs.runsFor(request);
  const timeline = machine.estimate(programName(set, programs.routinesFor(request)[0]!), runs);
  const issued = timeline.issued.filter(({ step }) => runs(step));
  const start = KEM_COMMANDS.includes(command) ? issued.find(usesPort('in'))!.flow : -START_CYCLES;
  return issued.findLast(usesPort('out'))!.end - start;
}

export function estimateErasure({ machine }: KemCore): number {
  return machine.estimate(ERASE_PROGRAM, () => true).end + START_CYCLES;
}
