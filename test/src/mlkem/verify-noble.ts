/** `npm run verify:noble -- [seed]`: random cases on the default back end and on noble. */
import { randomUUID } from 'node:crypto';
import { KEMS } from '../../../src/mlkem/index.ts';
import { compareWithNoble } from '../../support/kem-noble.ts';

const CASES_PER_SET = 33_334;
const seed = process.argv[2] ?? randomUUID();

let total = 0;
for (const kem of Object.values(KEMS)) {
  console.error(`Comparing ${kem.name}`);
  total += compareWithNoble(kem, CASES_PER_SET, seed);
}
console.log(`${total} cases agree with noble (seed ${seed})`);
