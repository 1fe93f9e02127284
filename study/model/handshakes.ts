/** The handshakes that `kemforge model` sets beside ntor v3, and where each one's costs come from. */
import { parse, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { UsageError } from '../../src/errors.ts';
import { type AnyKem, cellsOf, measureCosts, measureHybridWith } from '../../src/evaluation/circuit-costs.ts';
import type { Assumptions } from '../../src/evaluation/model/assumptions.ts';
import { type Costs, costsSchema } from '../../src/evaluation/model/costs.ts';
import type { CostTable } from '../../src/evaluation/model/forecast.ts';
import { labelSchema } from '../../src/evaluation/model/scenario.ts';
import { CLAIMED } from '../../src/evaluation/platforms.ts';
import { formatVersion, readJson, validate } from '../../src/files.ts';
import { findKemName, foldName } from '../../src/mlkem/names.ts';
import type { Progress } from '../../tools/jobs.ts';
import { handshakeName } from '../text.ts';

export interface CostSources {
  /** The costs.json of an earlier run. */
  readonly costs?: string;
  /** Files that export KEMs. */
  readonly module?: readonly string[];
}

const costsFileSchema = z.object({ version: formatVersion, costs: z.record(labelSchema, costsSchema) });

/** ntor v3 and the parameter sets are known in any spelling. */
const canonical = (name: string): string =>
  ['none', 'ntor v3', 'ntor3'].map(foldName).includes(foldName(name)) ? 'none' : (findKemName(name) ?? name);

function isKem(value: unknown): value is AnyKem {
  return ['keygen', 'encapsulate', 'decapsulate'].every((method) => typeof Object(value)[method] === 'function');
}

/** Each KEM that a module exports, under the export's name. A default export takes the file's. */
async function loadKems(file: string): Promise<[name: string, kem: AnyKem][]> {
  const exports: object = await import(pathToFileURL(resolve(file)).href).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(
      `cannot load ${file}: ${error.code === 'ERR_MODULE_NOT_FOUND' ? error.message.replace(/ imported from .*/, '') : error.message}`,
    );
  });
  const kems = Object.entries(exports).filter(([name, value]) => name !== 'module.exports' && isKem(value));
  if (kems.length === 0) throw new UsageError(`${file} exports nothing with keygen, encapsulate and decapsulate`);
  return kems.map(([name, kem]) => [validate(file, name === 'default' ? parse(file).name : name, labelSchema), kem]);
}

/** The scenario file's figures come first, then those of `costs`. Without `costs`, the rest is measured. */
export async function gatherCosts(
  listed: Assumptions['handshakes'],
  sources: CostSources,
  progress: Progress,
): Promise<CostTable> {
  const stored = sources.costs === undefined ? undefined : (await readJson(sources.costs, costsFileSchema)).costs;
  const kems = (await Promise.all((sources.module ?? []).map(loadKems))).flat();
  const entries = listed ?? (stored ? [] : [CLAIMED]);
  const nameOf = (entry: (typeof entries)[number]): string =>
    typeof entry === 'string' ? entry : canonical(entry.name);
  const names = [...entries.map(nameOf), ...kems.map(([name]) => canonical(name))];
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) throw new UsageError(`two handshakes are named "${handshakeName(twice)}"`);

  const known = new Map(Object.entries(stored ?? {}).map(([name, costs]) => [canonical(name), costs]));
  const wanted = [...new Set(['none', ...names, ...known.keys()])];
  if (wanted.length === 1) throw new UsageError('there is no handshake to set beside ntor v3');
  for (const entry of entries) {
    if (typeof entry === 'string') continue;
    const { requestBytes, replyBytes, clientUs, answerUs, passUs } = entry;
    known.set(nameOf(entry), { cells: cellsOf(requestBytes, replyBytes), clientUs, answerUs, passUs });
  }
  const missing = wanted.find((name) => !known.has(name));
  if (missing && stored) throw new UsageError(`${sources.costs} has no costs for ${handshakeName(missing)}`);
  if (missing) await measureInto(known, kems, progress);
  return Object.fromEntries(wanted.map((name) => [name, known.get(name)])) as CostTable;
}

async function measureInto(known: Map<string, Costs>, kems: [string, AnyKem][], progress: Progress): Promise<void> {
  progress('Timing ntor v3 and ML-KEM on this machine');
  const builtIn = await measureCosts();
  for (const [name, costs] of Object.entries(builtIn)) if (!known.has(name)) known.set(name, costs);
  for (const [name, kem] of kems) {
    progress(`Timing ${name}`);
    const costs = await measureHybridWith(kem, builtIn).catch((cause: Error) => {
      throw new UsageError(`the KEM "${name}" does not work: ${cause.message}`, { cause });
    });
    known.set(canonical(name), costs);
  }
}
