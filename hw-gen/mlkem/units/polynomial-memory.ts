/** Memories that hold whole polynomials, a beat to a word. */
import { COEFFICIENT_BITS } from '../../arith/coefficient.ts';
import { type Signal, concat } from '../../hdl/signal.ts';
import { pipelinedRam } from '../../tech/memory.ts';
import type { Platform } from '../../tech/platform.ts';
import type { Shape } from '../shape.ts';

export function polynomialRam(
  platform: Platform,
  shape: Shape,
  name: string,
  slots: number,
): ReturnType<typeof pipelinedRam> {
  return pipelinedRam(
    { ...platform, prefix: `${platform.prefix}_${name}` },
    shape.lanes * COEFFICIENT_BITS,
    slots * shape.beats,
  );
}

/** `slots` is a power of two. */
export function slotAddress(slots: number, slot: Signal, beat: Signal): Signal {
  return slots === 1 ? beat : concat(slot.low(Math.log2(slots)), beat);
}
