/** The values that a signal can take, both ends included. Its width and signedness follow from this alone. */
export interface Range {
  readonly min: bigint;
  readonly max: bigint;
}

export function range(min: number | bigint, max: number | bigint): Range {
  return { min: BigInt(min), max: BigInt(max) };
}

/** 0 to count - 1. */
export function below(count: number): Range {
  return range(0, count - 1);
}

/** Every pattern of `width` bits. */
export function bits(width: number): Range {
  return range(0, (1n << BigInt(width)) - 1n);
}

/** Every pattern of `width` bits, in two's complement. */
export function signedBits(width: number): Range {
  return range(-(1n << BigInt(width - 1)), bits(width - 1).max);
}

export const BIT: Range = bits(1);

/** The smallest range that holds all of `values`. */
export function spanning(values: readonly bigint[]): Range {
  return { min: values.reduce((a, b) => (b < a ? b : a)), max: values.reduce((a, b) => (b > a ? b : a)) };
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.min <= inner.min && inner.max <= outer.max;
}

function magnitudeBits(value: bigint): number {
  const magnitude = value < 0n ? ~value : value;
  return magnitude === 0n ? 0 : magnitude.toString(2).length;
}

/** Two's complement if the range holds a negative value, plain binary otherwise. */
export function widthOf({ min, max }: Range): number {
  return Math.max(1, Math.max(magnitudeBits(min), magnitudeBits(max)) + (min < 0n ? 1 : 0));
}

export function formatRange({ min, max }: Range): string {
  return `[${min}, ${max}]`;
}
