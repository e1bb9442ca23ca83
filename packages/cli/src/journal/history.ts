import type { Entry } from './entry.ts';
import { type Episode, Episodes, stepOf } from './episodes.ts';
import type { Problem } from './findings.ts';
import { Timeline } from './timeline.ts';

export interface HistoryOptions {
  output: 'table' | 'json';
  step?: string[];
  follow?: boolean;
  verbose?: boolean;
}

/** An update that came to a hold, a PUT or a re-create answers to both names. */
const namesOf = (episode: Episode) => [
  stepOf(episode),
  episode.decision?.plan.step.action,
  episode.outcome?.result === 'held' ? 'hold' : undefined,
];

type OnDamage = (problem: Problem) => void;

async function* episodesOf(
  entries: AsyncIterable<Entry>,
  timeline: Timeline,
  onDamage: OnDamage,
): AsyncGenerator<Episode> {
  const episodes = new Episodes();
  for await (const entry of entries) {
    if (entry.type === 'event') yield* episodes.take(entry.event);
    else if (entry.type === 'configuration') timeline.configurations.set(entry.digest, entry.configuration);
    else onDamage(entry);
  }
  yield* episodes.finish();
}

/** The text of a history, piece by piece. As JSON it is one array, or with `follow` one episode a line. */
export async function* historyOf(
  entries: AsyncIterable<Entry>,
  options: HistoryOptions,
  onDamage: OnDamage,
): AsyncGenerator<string> {
  const { output, step, follow } = options;
  const timeline = new Timeline(options);
  let shown = 0;
  for await (const episode of episodesOf(entries, timeline, onDamage)) {
    if (step && !namesOf(episode).some((name) => name && step.includes(name))) continue;
    if (output === 'table') yield timeline.draw(episode);
    else yield follow ? `${JSON.stringify(episode)}\n` : `${shown > 0 ? ',' : '['}\n${JSON.stringify(episode)}`;
    shown++;
  }
  if (output === 'table') yield shown > 0 ? timeline.finish() : 'No step in the journal matches.\n';
  else if (!follow) yield shown > 0 ? '\n]\n' : '[]\n';
}
