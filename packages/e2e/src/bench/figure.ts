/** One run's numbers, by name. */
export type Sample = Record<string, number>;

/** A row of the report, worked out from the medians of the runs. */
export interface Figure {
  measure: string;
  /** What was measured, in words. */
  result: string;
  /** The number that the target is about. */
  value: number;
  target: { atLeast: number } | { atMost: number };
}

export interface Measure {
  /** Takes `runs` samples. `size` scales a number of objects. */
  sample(options: { runs: number; size(count: number): number; onSample(sample: Sample): void }): Promise<void>;
  figures(median: (name: string) => number, samples: Sample[]): Figure[];
}

export const isMet = ({ value, target }: Figure): boolean =>
  'atLeast' in target ? value >= target.atLeast : value <= target.atMost;
