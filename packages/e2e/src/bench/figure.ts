/** One run's numbers, by name. */
export type Sample = Record<string, number>;

export const prefixed = (prefix: string, sample: Sample): Sample =>
  Object.fromEntries(Object.entries(sample).map(([name, value]) => [`${prefix}${name}`, value]));

/** A row of the report, worked out from the medians of the runs. */
export interface Figure {
  measure: string;
  /** What was measured, in words. */
  result: string;
  /** The number that the target is about. */
  value: number;
  target: { atLeast: number } | { atMost: number };
}

/** The median of one number over the runs that have it, or NaN. */
export type Median = (name: string) => number;

export interface Measure {
  /** Takes `runs` samples. `size` scales a number of objects. */
  sample(options: { runs: number; size(count: number): number; onSample(sample: Sample): void }): Promise<void>;
  figures(median: Median, samples: Sample[]): Figure[];
}

export const isMet = ({ value, target }: Figure): boolean =>
  'atLeast' in target ? value >= target.atLeast : value <= target.atMost;
