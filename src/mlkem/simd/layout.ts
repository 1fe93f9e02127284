/** The module's memory, as both the generator and the caller see it. */
import type { ParameterSet } from '../params.ts';

export interface Region {
  readonly at: number;
  readonly length: number;
}

/** Below this address everything is zero between calls. Above it lie the constants, which nothing writes. */
export const WORK_BYTES = 0xc000;

export const SECRET_BYTES = 32;

export type Operation = 'keygen' | 'encapsulate' | 'decapsulate';

/** Where arguments and results pass. `accepted` is zero if the key fails its check; `scratch` runs on from there. */
export type Layout = Readonly<
  Record<'seed' | 'msg' | 'secretKey' | 'publicKey' | 'cipherText' | 'sharedSecret' | 'accepted' | 'scratch', Region>
>;

export function layoutOf({ lengths }: ParameterSet): Layout {
  let end = 0;
  const next = (length: number): Region => ({ at: (end += length) - length, length });
  const secretKey = next(lengths.secretKey);
  return {
    secretKey,
    // dk = dkPKE ‖ ek ‖ H(ek) ‖ z
    publicKey: { at: end - 2 * SECRET_BYTES - lengths.publicKey, length: lengths.publicKey },
    seed: next(lengths.seed),
    msg: next(lengths.msg),
    cipherText: next(lengths.cipherText),
    sharedSecret: next(SECRET_BYTES),
    accepted: next(16),
    scratch: next(WORK_BYTES - end),
  };
}
