/**
 * Randomness from the system, drawn for several calls at once: in Node, a draw of any size costs a quarter of an
 * encapsulation. Bytes are erased as they are handed out, and are handed out only within moments of being drawn.
 */
const SHELF_LIFE_MS = 10;

const pool = new Uint8Array(1024);
let next = pool.length;
let drawnAt = 0;

export function drawRandom(target: Uint8Array, at: number, length: number): void {
  // The wall clock, because it also moves while a machine is suspended.
  const now = Date.now();
  if (next + length > pool.length || Math.abs(now - drawnAt) >= SHELF_LIFE_MS) {
    crypto.getRandomValues(pool);
    [next, drawnAt] = [0, now];
  }
  for (let i = 0; i < length; i++, next++) {
    target[at + i] = pool[next]!;
    pool[next] = 0;
  }
}
