export interface Spread {
  readonly min: number;
  readonly p25: number;
  readonly median: number;
  readonly p75: number;
}

/** Interpolates between the two nearest of some values in ascending order. */
export function quantile(sorted: ArrayLike<number>, fraction: number): number {
  const position = fraction * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(position)]!, sorted[Math.ceil(position)]!];
  return below + (above - below) * (position % 1);
}

export function spread(samples: readonly number[]): Spread {
  const sorted = Float64Array.from(samples).sort();
  return { min: sorted[0]!, p25: quantile(sorted, 0.25), median: quantile(sorted, 0.5), p75: quantile(sorted, 0.75) };
}

export function moments(samples: readonly number[]): { mean: number; varianceOfMean: number } {
  const mean = samples.reduce((sum, x) => sum + x, 0) / samples.length;
  const variance = samples.reduce((sum, x) => sum + (x - mean) ** 2, 0) / (samples.length - 1);
  return { mean, varianceOfMean: variance / samples.length };
}

/** The difference of two means, and Welch's t: that difference in standard errors. */
export function welch(first: readonly number[], second: readonly number[]): { difference: number; t: number } {
  const [a, b] = [moments(first), moments(second)];
  const difference = a.mean - b.mean;
  return { difference, t: difference / Math.sqrt(a.varianceOfMean + b.varianceOfMean) };
}

/** The Kolmogorov-Smirnov distance: the largest gap between the cumulative distributions of two samples. */
export function ksDistance(first: readonly number[], second: readonly number[]): number {
  const [a, b] = [Float64Array.from(first).sort(), Float64Array.from(second).sort()];
  let distance = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const value = Math.min(a[i]!, b[j]!);
    while (a[i] === value) i++;
    while (b[j] === value) j++;
    distance = Math.max(distance, Math.abs(i / a.length - j / b.length));
  }
  return distance;
}
