import { describe } from 'vitest';
import { KEMS } from '../../../src/mlkem/index.ts';
import { describeKem } from '../../support/kem-suite.ts';

describe('the SIMD back end', () => {
  describeKem((name) => KEMS[name]);
});
