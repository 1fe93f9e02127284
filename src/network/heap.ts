import { setFlagsFromString } from 'node:v8';

/**
 * For a process that is nothing but a relay. V8 lets garbage grow to three times the live heap before it collects,
 * which under a flood is more memory than all that the relay's limits allow.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=30');
}
