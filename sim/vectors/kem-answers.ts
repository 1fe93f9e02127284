/** The cases in a record of known answers: one for each operation whose inputs it gives. */
import { concatBytes } from '@noble/hashes/utils.js';
import { SEED_BYTES } from '../../hw-gen/mlkem/interface.ts';
import type { KemName } from '../../src/mlkem/params.ts';
import { type KemCase, ORACLES } from '../kem-program.ts';
import { DATA_KEYS, type KemData, lengthsOf } from './kem-record.ts';
import { DRBG_SEED_BYTES, type SeedExpansion } from './nist-drbg.ts';
import { DRAFT_KEYS, KYBER_SECRET, draftKeys, equal, isKyberSecret } from './predecessors.ts';
import type { Skipped, VectorRecord } from './record.ts';

function checkLengths(record: VectorRecord, set: KemName, data: KemData): void {
  for (const key of DATA_KEYS) {
    const [length, due] = [data[key]?.length, lengthsOf(set)[key]];
    if (length === undefined || length === due || (key === 'seed' && (data.d || length === DRBG_SEED_BYTES))) continue;
    throw record.refusal(`has ${length} bytes, where ${set} has ${due}`, key);
  }
}

/** d ‖ z and m, where the record gives them; or why KeyGen, which it seems to hold, cannot run. */
function randomInputs(
  record: VectorRecord,
  { d, z, seed, m, dk, c }: KemData,
  expand: SeedExpansion | undefined,
): { seed?: Uint8Array; m?: Uint8Array; obstacle?: string } {
  if (d) {
    const second = z ?? dk?.subarray(-SEED_BYTES);
    if (!second) throw record.refusal('needs z', 'd');
    const both = concatBytes(d, second);
    if (seed?.length === both.length && !equal(seed, both)) throw record.refusal('is not d ‖ z', 'seed');
    return { seed: both, m };
  }
  if (seed?.length !== DRBG_SEED_BYTES) return { seed, m, obstacle: z && !seed ? 'KeyGen has z and no d' : undefined };
  if (!expand) return { m, obstacle: "KeyGen has no d, and NIST's generator does not make these keys from the seed" };
  const drawn = expand(seed);
  return { seed: drawn.seed, m: m ?? (c && drawn.m) };
}

export function* knownAnswers(
  record: VectorRecord,
  set: KemName,
  data: KemData,
  expand: SeedExpansion | undefined,
): Generator<KemCase | Skipped> {
  checkLengths(record, set, data);
  const { c, K, ct_n: rejected, ss_n: rejectedSecret } = data;
  const { seed, m, obstacle } = randomInputs(record, data, expand);
  const hasKey = data.ek ?? data.dk;
  if (!c && !K && !m && !rejected && !(hasKey && (seed ?? obstacle))) throw record.noAnswer(hasKey ? 'result' : 'ek');
  if ((m ?? K) && !c) throw record.noAnswer('c');
  if (c && !K) throw record.noAnswer('K');
  if (!rejected !== !rejectedSecret) throw record.noAnswer(rejected ? 'ss_n' : 'ct_n');

  const draft = seed && draftKeys(set, seed, data);
  const made = draft ?? (seed && ORACLES[set].keygen(seed));
  const dk = data.dk ?? made?.secretKey;
  const heldEk = dk?.subarray(-2 * SEED_BYTES - lengthsOf(set).ek, -2 * SEED_BYTES);
  const ek = data.ek ?? heldEk;
  if (!seed && !m && ek && heldEk && !equal(ek, heldEk)) throw record.refusal('is not the key that dk holds', 'ek');

  if (obstacle ?? draft) yield record.skip(obstacle ?? DRAFT_KEYS);
  else if (seed && hasKey) yield { set, operation: 'keygen', input: seed, output: concatBytes(ek!, dk!) };

  if (c && dk && isKyberSecret(set, dk, c, K!)) {
    if (m) yield record.skip(KYBER_SECRET);
    yield record.skip(KYBER_SECRET);
    return;
  }
  if (m && !ek) throw record.refusal('needs ek', 'm');
  if (m) yield { set, operation: 'encaps', input: concatBytes(ek!, m), output: concatBytes(K!, c!) };

  const keySeed = made && !draft && equal(made.secretKey, dk!) ? seed : undefined;
  for (const [cipherText, output] of [
    [c, K],
    [rejected, rejectedSecret],
  ]) {
    if (cipherText && dk) yield { set, operation: 'decaps', input: concatBytes(dk, cipherText), output, keySeed };
    else if (cipherText && !(m && cipherText === c)) yield record.skip('Encaps has no m, and Decaps has no dk');
  }
}
