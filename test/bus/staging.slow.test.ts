import { expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { randomRoundTrip } from '../../sim/kem-program.ts';
import { seededRandom } from '../../sim/random.ts';
import { buildSystem } from '../../sim/soc/system.ts';
import { quiet } from '../support/hardware.ts';

const MAIN = `#include "system.h"
#define SET MACRO(SET_ML_KEM_512)
static uint32_t ek[200], c[192], room[18];

/* Sends K, c, the job's stage, and the result with the cycles. */
static void encaps(uint8_t *m, uint8_t *K) {
  static DRIVER(job) job;
  host_receive(ek, sizeof ek);
  host_receive(m, 32);
  const uint32_t begun = cycles();
  DRIVER(encaps_start)(CORE, &job, SET, (uint8_t *)ek, m, K, (uint8_t *)c);
  const uint32_t result = DRIVER(finish)(CORE, &job), outcome[] = {result, cycles() - begun};
  host_send(K, 32);
  host_send(c, sizeof c);
  host_send(job.stage, sizeof job.stage);
  host_send(outcome, sizeof outcome);
}

int main(void) {
  uint8_t *m = (uint8_t *)room, *K = m + 36;
  check(DRIVER(zeroize)(CORE));
  encaps(m, K), encaps(m + 1, K), encaps(m, K + 2), encaps(m + 3, K + 1), encaps(m + 3, K + 1);
  return 0;
}
`;

test('an unaligned m or K goes through the job, keeps its partner on the DMA, and leaves no copy', async () => {
  const random = seededRandom(1, 'staging');
  const packets = Array.from({ length: 5 }, () => randomRoundTrip('ML-KEM-512', random).encaps);
  packets[4].input.fill(255, 0, 2);
  packets[4].output.fill(0);
  const system = await buildSystem(generate('mlkem-vault'), 'wishbone', quiet);
  const input = Buffer.concat(packets.map((packet) => packet.input));
  const { sent } = await system.run({ files: { 'main.c': MAIN } }, { input });
  const cycles = packets.map(({ output }, i) => {
    const [K, c, stage, outcome] = sent.slice(4 * i).map((bytes) => Buffer.from(bytes));
    expect([Buffer.concat([K, c]), stage]).toEqual([Buffer.from(output), Buffer.alloc(32)]);
    expect(outcome.readInt32LE() === 0).toBe(i < 4);
    return outcome.readUInt32LE(4);
  });
  // Simulated cycles. Copying either direction's 200 words takes the CPU at least 24 each.
  expect(Math.max(...cycles.slice(1, 4))).toBeLessThan(cycles[0] + 200 * 24);
});
