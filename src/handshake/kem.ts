/** A KEM from the caller is checked before it picks a handshake: a wrong guess would mislabel or weaken the request. */
import { UsageError } from '../errors.ts';
import type { Kem } from '../mlkem/kem.ts';
import { findKemName } from '../mlkem/names.ts';
import { type KemName, PARAMETER_SETS } from '../mlkem/params.ts';
import type { HandshakeName } from './suite.ts';

const SETS = Object.values(PARAMETER_SETS);

/** The parameter set of a back end. Those of `@noble/post-quantum` have no `name`, and say "ml-kem" in their `info`. */
export function kemName(kem: Kem): KemName {
  const { name, info, lengths }: Partial<Kem> & { info?: { type?: string } } = kem ?? {};
  const set = SETS.find(
    (known) => known.lengths.publicKey === lengths?.publicKey && known.lengths.cipherText === lengths.cipherText,
  );
  if (!set) throw new UsageError('the kem is not ML-KEM: its `lengths` are those of no parameter set');
  // The usual case, and every handshake passes here: folding names would cost it 1%.
  if (name === set.name) return name;
  if (name === undefined ? info?.type !== 'ml-kem' : findKemName(String(name)) !== set.name) {
    throw new UsageError(`the kem has the lengths of ${set.name}, but its \`name\` is ${JSON.stringify(name)}`);
  }
  return set.name;
}

/** Only `null` gives ntor v3. */
export function handshakeName(kem: Kem | null): HandshakeName {
  return kem === null ? 'none' : kemName(kem);
}
