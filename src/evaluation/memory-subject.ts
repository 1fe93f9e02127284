/** The client or relay whose memory is measured. It takes its orders from memory.ts. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, startRelay } from '../network/index.ts';
import type { Order } from './memory.ts';

/** Waits until this many handshakes are in flight. */
let reach: (count: number) => Promise<void>;

async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await sleep(1);
}

async function obey(order: Order): Promise<unknown> {
  if (order === 'measure') {
    // Buffers and keys are freed some time after the collection that finds them dead.
    for (let pass = 0; pass < 2; pass++) await sleep(100, gc!());
    return process.memoryUsage();
  }
  if ('reach' in order) return reach(order.reach);
  if (order.be === 'relay') {
    const relay = await startRelay({ limits: order.limits });
    reach = (count) => until(() => relay.load().reassemblies === count);
    return relay.descriptor;
  }

  const client = new Client({ policy: order.hybrid ? 'every-hop' : 'classical', limits: order.limits });
  // Three cells go out and two of the three come back, or one goes out and none comes back.
  const cellsEach = order.hybrid ? 5 : 1;
  let [started, cells] = [0, 0];
  const options = { onCell: (): number => cells++ };
  reach = (count) => {
    // A build that fails ends this process, and the measurement with it.
    for (; started < count; started++) void client.build([order.relay], options);
    return until(() => cells === count * cellsEach);
  };
  return undefined;
}

process.on('message', (order: Order) => void obey(order).then((answer) => process.send!(answer ?? 'done')));
process.on('disconnect', () => process.exit());
