/** The module's memory, as both the generator and the caller see it. */
import { N, type ParameterSet } from '../params.ts';

export interface Region {
  readonly at: number;
  readonly length: number;
}

/** Below this address everything is zero between calls. Above it lie the constants, which nothing writes. */
export const WORK_BYTES = 0xc000;
/** The memory begins with the Keccak states, and their spare copies. */
export const KECCAK_BYTES = 3 * 2 * 200;

export const SECRET_BYTES = 32;
export const SHA3_256_RATE = 136;
/** The blocks of a labelled hash are counted for a label of this length. Those of the handshake have 52 to 60 bytes. */
const LABEL_BYTES = 60;

/** Those that end in "Labelled" also give SHA3-256(label ‖ ek or c), for a handshake's transcript. */
export const OPERATIONS = [
  'keygen',
  'encapsulate',
  'decapsulate',
  'prepare',
  'keygenPrepared',
  'encapsulatePrepared',
  'decapsulatePrepared',
  'keygenLabelled',
  'hashKeyLabelled',
  'encapsulateLabelled',
  'decapsulateLabelled',
] as const;
export type Operation = (typeof OPERATIONS)[number];

/** Where arguments and results pass. */
export interface Layout {
  readonly seed: Region;
  readonly msg: Region;
  readonly cipherText: Region;
  readonly sharedSecret: Region;
  /** Zero if the key fails its check. */
  readonly accepted: Region;
  /** dkPKE ‖ ek ‖ H(ek) ‖ z */
  readonly secretKey: Region;
  /** Within `secretKey`. */
  readonly publicKey: Region;
  /** Â, row by row, in 16-bit coefficients. It follows `secretKey`. */
  readonly matrix: Region;
  /** `matrix` ‖ ek ‖ H(ek) */
  readonly prepared: Region;
  /** label ‖ ek and label ‖ c with their padding, in whole blocks. Both begin at the same address. */
  readonly labelled: Readonly<Record<'publicKey' | 'cipherText', Region>>;
  readonly digest: Region;
  readonly scratch: Region;
}

export function layoutOf({ k, lengths }: ParameterSet): Layout {
  let end = KECCAK_BYTES;
  const next = (length: number): Region => {
    const at = end;
    end += 16 * Math.ceil(length / 16);
    return { at, length };
  };
  const padded = (length: number): number => SHA3_256_RATE * Math.ceil((LABEL_BYTES + length + 1) / SHA3_256_RATE);
  const labelledKey = next(padded(lengths.publicKey));
  const secretKey = next(lengths.secretKey);
  const publicKey = { at: end - 2 * SECRET_BYTES - lengths.publicKey, length: lengths.publicKey };
  const matrix = { at: end, length: 2 * N * k * k };
  return {
    labelled: { publicKey: labelledKey, cipherText: { at: labelledKey.at, length: padded(lengths.cipherText) } },
    secretKey,
    publicKey,
    matrix,
    prepared: next(matrix.length + lengths.publicKey + SECRET_BYTES),
    seed: next(lengths.seed),
    msg: next(lengths.msg),
    cipherText: next(lengths.cipherText),
    sharedSecret: next(SECRET_BYTES),
    digest: next(SECRET_BYTES),
    accepted: next(16),
    scratch: next(WORK_BYTES - end),
  };
}
