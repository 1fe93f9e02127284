/** All the programs of a core, and which of them each request runs. */
import { type KemName, PARAMETER_SETS } from '../../../src/mlkem/params.ts';
import type { Listing } from '../../machine/machine.ts';
import type { Condition } from '../../machine/program.ts';
import type { Step } from '../../machine/step.ts';
import type { Topology } from '../../machine/topology.ts';
import type { KemDescription, KemUnits } from '../descriptions.ts';
import { KEM_COMMANDS, type KemFeatures } from '../interface.ts';
import { ALGORITHMS } from './algorithms.ts';
import { type Request, type Routine, requestsOf, routinesOf } from './requests.ts';
import { Steps } from './steps.ts';
import { mapStore } from './strings.ts';

export const ERASE_PROGRAM = 'erase';
/** A key area is erased unless it is a slot with a key in it. */
export const DISCARDS_KEY: Condition<boolean> = { name: 'discards_key', holds: (discards) => discards };

export interface Programs {
  readonly requests: readonly Request[];
  /** By name. The erase program is the first. */
  readonly listings: ReadonlyMap<string, Listing>;
  /** The routines that a request runs, in order, as the names of their programs go. */
  readonly routinesFor: (request: Request) => string[];
  /** What each condition of the machine means, but for that of the erase program. */
  readonly conditions: ReadonlyMap<string, Condition<Request>['holds']>;
  readonly runsFor: (request: Request) => (step: Step) => boolean;
}

export function programName(set: KemName, routine: string): string {
  return `${set} ${routine}`;
}

export function programsOf(description: KemDescription, topology: Topology<KemUnits>, features: KemFeatures): Programs {
  const { stringsOf, extentOf } = mapStore(features.sets.map((name) => PARAMETER_SETS[name]));
  const erase = new Steps(description, topology, features.keySlots > 0 ? [true, false] : [true]);
  erase.clear(extentOf('work'));
  erase.when(DISCARDS_KEY, () => erase.clear(extentOf('key')));
  erase.eraseUnits();
  const listings = new Map<string, Listing>([[ERASE_PROGRAM, { steps: erase.steps, usuallyRuns: () => true }]]);

  const nameFor = ({ command }: Request, routine: Routine): string =>
    description.slotPrograms && !KEM_COMMANDS.includes(command) ? `slot ${routine}` : routine;
  const requests = requestsOf(features);
  const served = new Map<string, { routine: Routine; requests: Request[] }>();
  for (const request of requests) {
    for (const routine of routinesOf(request)) {
      const name = nameFor(request, routine);
      served.set(name, { routine, requests: [...(served.get(name)?.requests ?? []), request] });
    }
  }
  const conditions = new Map<string, Condition<Request>['holds']>();
  const runsFor: Programs['runsFor'] = (request) => (step) => !step.when || conditions.get(step.when)!(request);
  for (const set of features.sets) {
    for (const [name, { routine, requests: situations }] of served) {
      const p = new Steps(description, topology, situations);
      ALGORITHMS[routine](p, PARAMETER_SETS[set], stringsOf(PARAMETER_SETS[set]));
      for (const [condition, holds] of p.conditions) conditions.set(condition, holds);
      listings.set(programName(set, name), { steps: p.steps, usuallyRuns: runsFor(situations[0]!) });
    }
  }
  const routinesFor = (request: Request): string[] => routinesOf(request).map((routine) => nameFor(request, routine));
  return { requests, listings, routinesFor, conditions, runsFor };
}
