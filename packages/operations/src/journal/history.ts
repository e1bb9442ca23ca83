import type { Configuration } from '@kascade/api';
import type { Entry } from './entry.ts';
import { type Episode, Episodes, stepOf } from './episodes.ts';
import type { Problem } from './findings.ts';

interface HistoryOptions {
  /** Only episodes with one of these steps. */
  steps?: string[];
  /** Filled, by digest, before the first episode that cites each. */
  configurations: Map<string, Configuration>;
  onDamage(problem: Problem): void;
}

/** An update that came to a hold, a PUT or a re-create answers to both names. */
const namesOf = (episode: Episode) => [
  stepOf(episode),
  episode.decision?.plan.step.action,
  episode.outcome?.result === 'held' ? 'hold' : undefined,
];

async function* episodesOf(entries: AsyncIterable<Entry>, options: HistoryOptions): AsyncGenerator<Episode> {
  const episodes = new Episodes();
  for await (const entry of entries) {
    if (entry.type === 'event') yield* episodes.take(entry.event);
    else if (entry.type === 'configuration') options.configurations.set(entry.digest, entry.configuration);
    else options.onDamage(entry);
  }
  yield* episodes.finish();
}

/** The episodes of a journal, each as it ends. */
export async function* historyOf(entries: AsyncIterable<Entry>, options: HistoryOptions): AsyncGenerator<Episode> {
  const { steps } = options;
  for await (const episode of episodesOf(entries, options)) {
    if (!steps || namesOf(episode).some((name) => name && steps.includes(name))) yield episode;
  }
}
