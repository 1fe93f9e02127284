/** Native tools, where they are on PATH: liboqs's `speed_kem`, and `openssl speed`. */
import { Failure, UsageError } from '../../src/errors.ts';
import type { Operations } from '../../src/evaluation/breakdown.ts';
import type { NativeRound, NativeTimes } from '../../src/evaluation/platforms.ts';
import { MIN_SAMPLES } from '../../src/evaluation/statistics.ts';
import { KEM_NAMES, type KemName } from '../../src/mlkem/params.ts';
import { run } from '../../tools/run.ts';

const LIMIT = { timeoutSeconds: 60 };

function field(tool: string, output: string, pattern: RegExp): string {
  const value = pattern.exec(output)?.[1];
  if (!value) throw new Failure(`${tool} printed no line like ${pattern.source}`);
  return value;
}

/** Its columns are the operation, the iterations, the total time, and the mean in microseconds. */
export function parseSpeedKem(kem: KemName, output: string): Operations {
  const mean = (name: string): number =>
    Number(field('speed_kem', output, new RegExp(`^${name} *\\|[^|]*\\|[^|]*\\| *([\\d.]+)`, 'm')));
  return { kem, keygen: mean('keygen'), encapsulate: mean('encaps'), decapsulate: mean('decaps') };
}

async function measureRound(): Promise<NativeRound & { version: string }> {
  const outputs = [];
  for (const kem of KEM_NAMES) outputs.push(await run('speed_kem', ['-d', '1', kem], LIMIT));
  // speed_kem reads the wall clock, so OpenSSL is told to do the same.
  const speed = await run('openssl', ['speed', '-elapsed', '-mr', '-seconds', '1', 'ecdhx25519'], LIMIT);
  return {
    version: field('speed_kem', outputs[0]!, /^OQS version: *(\S+)/m),
    x25519: 1e6 / Number(field('openssl speed', speed, /^\+F\d:\d+:253:([\d.]+)/m)),
    operations: outputs.map((output, i) => parseSpeedKem(KEM_NAMES[i]!, output)),
  };
}

/** Runs the tools in turns, as often as an interval needs. Returns the times, or why there are none. */
export async function measureNative(): Promise<NativeTimes | string> {
  try {
    const byRound = [];
    while (byRound.length < MIN_SAMPLES) byRound.push(await measureRound());
    const openssl = field('openssl', await run('openssl', ['version'], LIMIT), /^(\S+ \S+)/);
    return { tools: `liboqs ${byRound[0]!.version} and ${openssl}`, byRound };
  } catch (error) {
    if (error instanceof UsageError) return "liboqs's speed_kem and openssl are not both on PATH";
    if (error instanceof Failure) return error.message;
    throw error;
  }
}
