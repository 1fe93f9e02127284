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
export function ksDistance(first: ArrayLike<number>, second: ArrayLike<number>): number {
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

/** A mean and its standard error. */
export interface Estimate {
  readonly ms: number;
  readonly errorMs: number;
}

const BATCHES = 50;

/** Samples that follow each other share queues and paths, so a standard error comes from the means of batches. */
export function batchMeans(samples: readonly number[] | Float64Array): number[] {
  const edge = (batch: number): number => Math.floor((batch * samples.length) / BATCHES);
  return Array.from({ length: BATCHES }, (_, batch) => {
    let sum = 0;
    for (let i = edge(batch); i < edge(batch + 1); i++) sum += samples[i]!;
    return sum / (edge(batch + 1) - edge(batch));
  });
}

/** How much longer some times are than a baseline's, batch by batch. */
export function addedTime(times: readonly number[] | Float64Array, baseline: typeof times): Estimate {
  const before = batchMeans(baseline);
  const { mean, varianceOfMean } = moments(batchMeans(times).map((batch, index) => batch - before[index]!));
  return { ms: mean, errorMs: Math.sqrt(varianceOfMean) };
}

export interface Interval {
  readonly median: number;
  readonly low: number;
  readonly high: number;
}

/** Fewer samples than this cannot give a median's 95% interval. */
export const MIN_SAMPLES = 6;

/** The median, and a 95% interval for it from the order of the samples. With too few, that is their whole range. */
export function medianInterval(samples: readonly number[]): Interval {
  const sorted = Float64Array.from(samples).sort();
  const n = sorted.length;
  // The number of samples below the true median is binomial. The terms are logarithms, since 2^-n underflows.
  let [dropped, logTerm] = [0, -n * Math.LN2];
  for (let tail = Math.exp(logTerm); ; dropped++) {
    logTerm += Math.log((n - dropped) / (dropped + 1));
    tail += Math.exp(logTerm);
    if (tail > 0.025) break;
  }
  return { median: quantile(sorted, 0.5), low: sorted[dropped]!, high: sorted[n - 1 - dropped]! };
}

/** Half the width of the median's 95% interval. */
export function marginOf(samples: readonly number[]): number {
  const { low, high } = medianInterval(samples);
  return (high - low) / 2;
}
