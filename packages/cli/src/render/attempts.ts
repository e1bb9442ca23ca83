import type { About, Attempted } from '@kascade/operations';
import type { Consent } from '../consent.ts';
import { line, objectTable, paragraphs } from './layout.ts';

/** How a command speaks of what it acts on. */
export interface ActionWords<Item> {
  /** `approve`. */
  verb: string;
  /** `Approved`. */
  done: string;
  /** `2 holds`. */
  count(items: Item[]): string;
  /** For a target that has nothing to act on. */
  nothing: string;
  table(items: Item[]): string;
  question(items: Item[]): string;
  /** What is left to do for the items that were acted on. */
  leftToDo?(items: Item[]): string;
}

export interface Attempts<Item> {
  consent: Consent;
  items: Attempted<Item>[];
}

export function renderAttempts<Item extends About>(
  { consent, items }: Attempts<Item>,
  words: ActionWords<Item>,
): string {
  const { verb, done, count, nothing } = words;
  const undone = `Nothing was ${done.toLowerCase()}`;
  if (items.length === 0) return nothing;
  if (consent === 'refused') return `${undone}.`;
  if (consent === 'not-asked') return `${undone}: there is no terminal to ask on. Pass --yes to ${verb}.`;
  const missed = items.filter(({ problem }) => problem);
  return paragraphs(
    objectTable(missed, [`NOT ${done.toUpperCase()}`], ({ problem = '' }) => [line(problem)]),
    words.leftToDo?.(items.filter(({ problem }) => !problem)),
    `${done} ${items.length - missed.length} of ${count(items)}.`,
  );
}
