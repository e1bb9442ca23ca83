import { type Decision, type JournalEvent, type Observation, type Outcome, objectKey, objectOf } from '@kascade/api';
import { observationOf } from './entry.ts';

/** One pass through the three services. A part is absent if it is outside the range, aged out, or never came. */
export interface Episode {
  id: string;
  observation?: Observation;
  decision?: Decision;
  outcome?: Outcome;
}

/** An Outcome that is later than this many other passes is shown alone. */
const MAX_OPEN = 20_000;

/** Joins events by their id. An episode is given out at its Outcome, or when the watcher has given up on it. */
export class Episodes {
  readonly #open = new Map<string, Episode & { key: string; shown?: boolean }>();
  /** By object: the id that is in flight. */
  readonly #flying = new Map<string, string>();

  *take(event: JournalEvent): Generator<Episode> {
    const { id } = event;
    const key = objectKey(objectOf(event));
    const known = this.#open.get(id);
    const observation = observationOf(event) ?? known?.observation;
    if (event.type === 'outcome') {
      const { decision = known?.decision, ...outcome } = event;
      this.#forget(id);
      yield { id, observation, decision, outcome };
      return;
    }
    if (event.type === 'observation') {
      yield* this.#giveUp(this.#flying.get(key));
      this.#flying.set(key, id);
    }
    this.#open.set(id, { id, key, observation, decision: event.type === 'decision' ? event : undefined });
    if (this.#open.size <= MAX_OPEN) return;
    const [oldest = ''] = this.#open.keys();
    yield* this.#giveUp(oldest);
    this.#forget(oldest);
  }

  /** Those that have no Outcome. */
  *finish(): Generator<Episode> {
    for (const id of this.#open.keys()) yield* this.#giveUp(id);
  }

  /** It stays known, since its Outcome may still come. */
  *#giveUp(id = ''): Generator<Episode> {
    const open = this.#open.get(id);
    if (!open || open.shown) return;
    open.shown = true;
    yield { id, observation: open.observation, decision: open.decision };
  }

  #forget(id: string): void {
    const key = this.#open.get(id)?.key ?? '';
    if (this.#flying.get(key) === id) this.#flying.delete(key);
    this.#open.delete(id);
  }
}

/** What was done, or else what was decided. An update that came to a PUT or a re-create goes by that name. */
export const stepOf = ({ decision, outcome }: Episode): string | undefined =>
  outcome?.action ?? decision?.plan.step.action;
