import { expect, it } from 'vitest';
import { Command } from '../../../src/cells/cell.ts';
import { Channel } from '../../../src/network/channel.ts';

it('a long queue keeps alive little more than its own cells', () => {
  const link = { channels: new Map(), pool: { queuedCells: 0 }, schedule() {} };
  const channel = new Channel(link, 1);
  const count = 20_000;
  for (let i = 0; i < count; i++) channel.send(Command.RELAY, Buffer.alloc(8192, i).subarray(0, 509));
  const bodies = channel.take(count).map(({ body }) => body);
  expect(bodies.every((body, i) => body.equals(Buffer.alloc(509, i)))).toBe(true);
  expect(bodies.reduce((sum, body) => sum + body.buffer.byteLength, 0)).toBeLessThan(count * 509 + 16 * 2 ** 20);
});
