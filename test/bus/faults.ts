/** The driver fails closed: each fault of the bus, at each access of a call. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { expect } from 'vitest';
import { FAULTS, type Host } from './host.ts';

export interface Trial {
  call: Parameters<Host['attempt']>;
  output?: Uint8Array;
  /** Brings the core to the state that the call needs, whatever a fault has left. */
  prepare?: () => Promise<unknown>;
  /** Checks the core's state after a call that succeeded, and after one that failed. */
  succeeded?: () => Promise<unknown>;
  failed?: () => Promise<unknown>;
}

/** With `stride`, the accesses that move data are thinned out. */
export async function expectToFailClosed(host: Host, trial: Trial, stride = 1) {
  const { call, output = new Uint8Array(), prepare, succeeded, failed } = trial;
  await host.configure({ dawdling: false, sparsePolls: true });
  await host.until('BUSY', 0);
  await prepare?.();
  const { result, accesses } = await host.attempt(...call);
  expect(result).toBe(0);
  const places = accesses
    .split('')
    .flatMap((kind, i) => (kind === '-' || accesses[i + 1] !== kind || i % stride === 0 ? i + 1 : []));

  let tried = 0;
  for (const [fault, name] of FAULTS.entries()) {
    for (const faultAt of places) {
      await prepare?.();
      await host.configure({ fault, faultAt });
      const outcome = await host.attempt(...call);
      await host.configure({ faultAt: 0 });
      const struck = outcome.accesses[faultAt - 1];
      tried += Number(struck !== undefined);
      const where = `${call[0]}: ${name} at access ${faultAt}`;
      // A lost poll does no harm, for one. A fault that lasts, or that strikes a word of data, always must.
      const mustFail = struck !== undefined && (struck !== '-' || /^(dead|reads)_/.test(name));
      if (mustFail) expect(outcome.result, where).not.toBe(0);
      expect(outcome.output, where).toBe(bytesToHex(outcome.result === 0 ? output : new Uint8Array(output.length)));
      await (outcome.result === 0 ? succeeded : failed)?.();
    }
  }
  expect(tried).toBeGreaterThan(0.9 * FAULTS.length * places.length);
}
