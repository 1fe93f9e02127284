/** The cases in a record that says only whether its inputs are to be accepted. */
import { sha3_256 } from '@noble/hashes/sha3.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { type KemOperation, SEED_BYTES, packetBytes, packetsOf } from '../../hw-gen/mlkem/interface.ts';
import { unpackBits } from '../../src/mlkem/model/encoding.ts';
import { KEM_NAMES, type KemName, N, PARAMETER_SETS, Q } from '../../src/mlkem/params.ts';
import { type KemCase, ORACLES } from '../kem-program.ts';
import { type KemData, lengthsOf } from './kem-record.ts';
import { equal } from './predecessors.ts';
import { BARE, type Skipped, type VectorRecord } from './record.ts';

/** Some libraries refuse such a key, which passes the check of section 7.3. */
function isOnlyUnreduced(set: KemName, dk: Uint8Array): boolean {
  const ek = dk.subarray(-2 * SEED_BYTES - lengthsOf(set).ek, -2 * SEED_BYTES);
  if (!equal(sha3_256(ek), dk.subarray(-2 * SEED_BYTES, -SEED_BYTES))) return false;
  return unpackBits(12, dk, 2 * N * PARAMETER_SETS[set].k).some((value) => value >= Q);
}

/** Runs the operation that makes the check, with zeros for an input that is not given. */
function check(
  record: VectorRecord,
  set: KemName,
  operation: KemOperation,
  given: readonly (Uint8Array | undefined)[],
  isValid: boolean,
): KemCase | Skipped {
  const packets = packetsOf(operation, set);
  const lengths = operation === 'keygen' ? [lengthsOf(set).seed] : Object.values(packets.input);
  const parts = lengths.map((length, i) => given[i] ?? new Uint8Array(length));
  const vector = { set, operation, input: concatBytes(...parts) };
  if (isValid) return { ...vector, output: new Uint8Array(packetBytes(packets.output)), anyBytes: true };

  const excess = vector.input.length - packetBytes(packets.input);
  if (excess !== 0) return { ...vector, status: excess < 0 ? 'short' : 'long' };
  if (parts.some((part, i) => part.length !== lengths[i]))
    return record.skip("the lengths are wrong, but add up to the packet's");
  if (operation === 'keygen')
    throw record.refusal('says invalid, but KeyGen takes every seed of this length', 'result');
  if (operation === 'decaps' && isOnlyUnreduced(set, parts[0]!))
    return record.skip('dk has a coefficient that is not below q, which FIPS 203 does not ask to check');
  return { ...vector, status: operation === 'encaps' ? 'modulus' : 'hash' };
}

export function inputChecks(
  record: VectorRecord,
  set: KemName,
  data: KemData,
  isValid: boolean,
): (KemCase | Skipped)[] {
  const { d, z, ek, m, dk, c } = data;
  const seed = data.seed ?? (d && z && concatBytes(d, z));
  const run = (operation: KemOperation, ...given: (Uint8Array | undefined)[]): KemCase | Skipped =>
    check(record, set, operation, given, isValid);

  if (seed && !dk) {
    if (!c || seed.length !== lengthsOf(set).seed) return [run('keygen', seed)];
    return [run('decaps', ORACLES[set].keygen(seed).secretKey, c)];
  }
  if (ek && (m ?? !dk)) return [run('encaps', ek, m)];
  if (dk && (c ?? !ek)) return [run('decaps', dk, c)];
  if (!ek) return [record.skip('the key to check is not given')];
  if (!isValid) throw record.refusal('does not say whether ek or dk is the invalid one', 'result');
  return [run('encaps', ek), run('decaps', dk)];
}

/** A line with nothing but a key is a key to refuse. */
export function bareKeyCheck(record: VectorRecord): KemCase | Skipped {
  const key = record.bytes(BARE)!;
  const set = KEM_NAMES.find((name) => [lengthsOf(name).ek, lengthsOf(name).dk].includes(key.length));
  if (!set || record.fields.size > 1)
    throw record.refusal('has no name, continues no field, and is not in a list of whole keys', BARE);
  return check(record, set, key.length === lengthsOf(set).ek ? 'encaps' : 'decaps', [key], false);
}
