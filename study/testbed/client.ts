/** The client of one trial. It prints the time of each build. */
import { Client, readDescriptor } from '../../src/network/index.ts';
import type { Trial } from './plan.ts';

/** These open the links and let the compilers finish. */
const WARM_UP_BUILDS = 30;

const { scenario, kem }: Trial = JSON.parse(process.argv[2]!);
const path = await Promise.all(process.argv.slice(3).map(readDescriptor));
const client = new Client({ policy: kem === 'none' ? 'classical' : 'every-hop' });
const milliseconds: number[] = [];
let left = WARM_UP_BUILDS + scenario.builds;

/** The circuits stay open, so that no DESTROY travels with the next build. */
async function buildInTurn(): Promise<void> {
  while (left-- > 0) {
    const start = performance.now();
    await client.build(path);
    milliseconds.push(Number((performance.now() - start).toFixed(1)));
  }
}

await Promise.all(Array.from({ length: scenario.concurrent }, buildInTurn));
await client.close();
console.log(JSON.stringify(milliseconds.slice(WARM_UP_BUILDS)));
