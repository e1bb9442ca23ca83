import { type Entry, historyOf, type Problem } from '@kascade/operations/journal';
import { Timeline } from './timeline.ts';

export interface HistoryOptions {
  output: 'table' | 'json';
  step?: string[];
  follow?: boolean;
  verbose?: boolean;
}

/** The text of a history, piece by piece. As JSON it is one array, or with `follow` one episode a line. */
export async function* renderHistory(
  entries: AsyncIterable<Entry>,
  options: HistoryOptions,
  onDamage: (problem: Problem) => void,
): AsyncGenerator<string> {
  const { output, step: steps, follow } = options;
  const timeline = new Timeline(options);
  let shown = 0;
  for await (const episode of historyOf(entries, { steps, configurations: timeline.configurations, onDamage })) {
    if (output === 'table') yield timeline.draw(episode);
    else yield follow ? `${JSON.stringify(episode)}\n` : `${shown > 0 ? ',' : '['}\n${JSON.stringify(episode)}`;
    shown++;
  }
  if (output === 'table') yield shown > 0 ? timeline.finish() : 'No step in the journal matches.\n';
  else if (!follow) yield shown > 0 ? '\n]\n' : '[]\n';
}
