/** A relay in a process of its own, so that its memory and CPU time can be read, and it can be killed. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Descriptor } from '../src/network/descriptor.ts';
import { limitHeapGrowth } from '../src/network/heap.ts';
import { type RelayLoad, startRelay } from '../src/network/relay.ts';

export interface RelayProcess {
  readonly descriptor: Descriptor;
  readonly usage: () => Promise<RelayLoad & { cpuSeconds: number; peakMiB: number }>;
  readonly kill: () => void;
}

if (process.argv[2] === '--be-the-relay') {
  limitHeapGrowth();
  const relay = await startRelay();
  process.on('disconnect', () => process.exit());
  process.on('message', () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    process.send!({ ...relay.load(), cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMiB: maxRSS / 1024 });
  });
  process.send!(relay.descriptor);
}

export async function relayProcess(): Promise<RelayProcess> {
  const child = fork(import.meta.filename, ['--be-the-relay'], { execArgv: ['--import', 'tsx'] });
  const answer = async <Answer>(): Promise<Answer> =>
    (await once(child, 'message', { signal: AbortSignal.timeout(60_000) }))[0];
  return {
    descriptor: await answer(),
    usage: () => (child.send('usage'), answer()),
    kill: () => void child.kill('SIGKILL'),
  };
}
