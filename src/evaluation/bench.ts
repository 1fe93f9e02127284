/** One interleaved run of ML-KEM, X25519 and whole handshakes. The result is plain data, in microseconds per call. */
import { cpus } from 'node:os';
import { UsageError } from '../errors.ts';
import type { HandshakeName } from '../handshake/index.ts';
import { KEMS, KEM_NAMES, type KemName } from '../mlkem/index.ts';
import { CONTENDER_NAMES, type ContenderName, loadContender } from './contenders.ts';
import { type HandshakeStep, handshakeExperiment, x25519Experiment } from './experiments.ts';
import { type KemStep, kemExperiment } from './kem-experiment.ts';
import { BATCH, type Times, interleave } from './interleave.ts';
import type { Spread } from './statistics.ts';

export interface BenchOptions {
  readonly rounds: number;
  /** Default: all three. */
  readonly kems?: readonly KemName[];
  /** Each must be there. Default: all that are. */
  readonly backends?: readonly ContenderName[];
}

export interface Measurements {
  readonly version: 1;
  readonly machine: { readonly cpu: string; readonly arch: string; readonly node: string; readonly openssl: string };
  readonly rounds: number;
  readonly batch: number;
  readonly x25519: Spread;
  readonly kems: readonly ({ readonly kem: KemName; readonly backend: ContenderName } & Times<KemStep>)[];
  /** On the default back end. */
  readonly handshakes: readonly ({ readonly kem: HandshakeName } & Times<HandshakeStep>)[];
  /** The back ends that were left out, and why. */
  readonly absent: Partial<Record<ContenderName, string>>;
}

export async function measure({ rounds, kems = KEM_NAMES, backends }: BenchOptions): Promise<Measurements> {
  const absent: Measurements['absent'] = {};
  const contenders = [];
  for (const kem of kems) {
    for (const backend of backends ?? CONTENDER_NAMES) {
      // libsodium has one parameter set.
      if (backend === 'libsodium' && kem !== 'ML-KEM-768' && kems.includes('ML-KEM-768')) continue;
      try {
        contenders.push({ kem, backend, experiment: kemExperiment(await loadContender(backend, kem)) });
      } catch (error) {
        if (backends || !(error instanceof UsageError)) throw error;
        absent[backend] = error.message;
      }
    }
  }
  const handshakes = (['none', ...kems] as const).map((kem) => ({
    kem,
    experiment: handshakeExperiment(kem === 'none' ? null : KEMS[kem]),
  }));
  const x25519 = x25519Experiment();

  // The first handshakes after the KEMs find the caches cold. If those were ntor v3's, they would flatter the hybrids.
  const uncounted = { experiment: handshakeExperiment(null) };
  await interleave([x25519, ...[...contenders, uncounted, ...handshakes].map(({ experiment }) => experiment)], rounds);

  const { node, openssl } = process.versions;
  return {
    version: 1,
    machine: { cpu: cpus()[0]?.model ?? 'unknown', arch: process.arch, node, openssl },
    rounds,
    batch: BATCH,
    x25519: x25519.times().agree,
    kems: contenders.map(({ experiment, ...labels }) => ({ ...labels, ...experiment.times() })),
    handshakes: handshakes.map(({ experiment, kem }) => ({ kem, ...experiment.times() })),
    absent,
  };
}
