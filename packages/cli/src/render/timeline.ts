import type { Configuration } from '@kascade/api';
import { describeEpisode, type Episode, stepOf } from '@kascade/operations/journal';
import { colour } from '../output.ts';
import { counted, nameOf, oneLine } from '../wording.ts';

const startOf = ({ observation, outcome }: Episode) => observation?.at ?? outcome?.startedAt;

const paints = { done: 'green', held: 'yellow', refused: 'red', failed: 'red', stale: 'dim', nothing: 'dim' } as const;

/** Draws episodes in turn. It says when a set was changed, and folds a step that is tried again with the same result. */
export class Timeline {
  readonly configurations = new Map<string, Configuration>();
  /** By set: the configuration that the latest Observation cited. */
  readonly #cited = new Map<string | undefined, { at: string; digest: string }>();
  #last: { gist: string; repeats: number; at?: string } | undefined;

  constructor(private readonly options: { verbose?: boolean; follow?: boolean }) {}

  draw(episode: Episode): string {
    const { id, observation, outcome } = episode;
    const { verbose = false, follow } = this.options;
    const about = outcome ?? observation?.facts;
    const name = about ? nameOf(about) : '';
    const rows = describeEpisode(episode, this.configurations.get(observation?.configuration ?? ''), verbose);

    const gist = JSON.stringify([name, observation?.configuration, rows.slice(0, 2), outcome?.message]);
    if (this.#last?.gist === gist && outcome?.next !== 'settled' && !verbose && !follow) {
      this.#last = { gist, repeats: this.#last.repeats + 1, at: startOf(episode) };
      return '';
    }
    const before = this.finish() + this.#changeOfSet(episode);
    this.#last = { gist, repeats: 0 };

    const set = (outcome ?? observation)?.set;
    const result = outcome ? colour[paints[outcome.result]](outcome.result) : colour.red('unanswered');
    const notes = [set && `set ${set}`, observation?.attempt && `attempt ${observation.attempt + 1}`, `id ${id}`];
    const step = colour.bold(oneLine(stepOf(episode) ?? 'observed'));
    const head = `${startOf(episode)}  ${name}  ${step}: ${result}  ${colour.dim(oneLine(`(${notes.filter(Boolean).join(', ')})`))}`;
    const body = rows.flatMap(([label, text]) => (text ? `  ${colour.dim(label.padEnd(9))} ${oneLine(text)}` : []));
    return `${before}${[head, ...body].join('\n')}\n\n`;
  }

  /** What is still to be said of the last episode. */
  finish(): string {
    const { repeats, at } = this.#last ?? {};
    return repeats ? `  ... and ${counted(repeats, 'more time')} with the same result, last at ${at}\n\n` : '';
  }

  #changeOfSet({ observation }: Episode): string {
    if (!observation) return '';
    const cited = this.#cited.get(observation.set);
    // A slow pass can end after one that saw the edit. The set was not changed back.
    if (cited && observation.at < cited.at) return '';
    const before = this.configurations.get(cited?.digest ?? '');
    const now = this.configurations.get(observation.configuration);
    this.#cited.set(observation.set, { at: observation.at, digest: observation.configuration });
    if (!before || !now || before === now) return '';
    const flat = ({ set, defaults }: Configuration): Record<string, unknown> => ({
      ...set?.spec,
      deleting: set?.deleting,
      'kascade-defaults': defaults,
    });
    const [old, current] = [flat(before), flat(now)];
    const changes = Object.keys({ ...old, ...current }).flatMap((key) => {
      const [from, to] = [old[key], current[key]].map((value) => JSON.stringify(value) ?? 'unset');
      return from === to ? [] : `  ${oneLine(`${key}: ${to} (was ${from})`)}\n`;
    });
    const title = colour.cyan(`The configuration${now.set ? ` of the set ${oneLine(now.set.name)}` : ''} has changed`);
    return `${title}\n${changes.join('')}\n`;
  }
}
