import { copySetKind, digest } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import { type Client, eventManifest } from '@kascade/kube';
import type { Headline, Topic } from './set-topics.ts';

/** After an Event, a set gets no other with that reason for this long. What happens meanwhile goes into the next. */
const QUIET_MS = 30_000;
const MAX_NAMED = 3;

/** `id` makes the Event's name, so a second one with the same id is refused. */
export type RaiseOnSet = (
  set: SetEntry,
  event: Pick<Headline, 'type' | 'reason'> & { id: unknown; message: string },
) => Promise<unknown>;

export const raiserOf =
  (service: Client, agent: string): RaiseOnSet =>
  ({ name, object: { metadata } }, { id, ...fields }) => {
    const { namespace, uid } = metadata;
    const about = { ...copySetKind, namespace, name, uid };
    return service.create(
      eventManifest({ name: `kascade.${digest([uid, id])}`, about, component: `kascade/${agent}`, ...fields }),
    );
  };

/** The news under one headline that a set has not been told yet. */
class Untold {
  #named: string[] = [];
  #count = 0;
  #triedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly headline: Headline) {}

  /** Adds the subjects that are among `these`, and not among `those`. */
  addDifference(these: Map<string, string>, those: Map<string, string>): void {
    for (const [id, words] of these) {
      if (those.has(id)) continue;
      if (++this.#count <= MAX_NAMED) this.#named.push(words);
    }
  }

  async tell(set: SetEntry, raise: RaiseOnSet): Promise<void> {
    if (this.#count === 0 || Date.now() - this.#triedAt < QUIET_MS) return;
    this.#triedAt = Date.now();
    const { type, reason, advice } = this.headline;
    const more = this.#count > MAX_NAMED ? `; and ${this.#count - MAX_NAMED} more` : '';
    const message = `${this.#named.join('; ')}${more}${advice ? `. ${advice}` : ''}`;
    await raise(set, { id: [reason, this.#triedAt, message], type, reason, message });
    this.#named = [];
    this.#count = 0;
  }
}

/** Follows one topic in one set. */
class Follower {
  #subjects = new Map<string, string>();
  readonly #begun: Untold;
  readonly #ended: Untold | undefined;

  constructor(private readonly topic: Topic) {
    this.#begun = new Untold(topic.begins);
    this.#ended = topic.ends && new Untold(topic.ends);
  }

  async report(set: SetEntry, raise: RaiseOnSet): Promise<void> {
    const subjects = new Map(this.topic.subjectsIn(set));
    this.#begun.addDifference(subjects, this.#subjects);
    this.#ended?.addDifference(this.#subjects, subjects);
    this.#subjects = subjects;
    await this.#begun.tell(set, raise);
    await this.#ended?.tell(set, raise);
  }
}

/** Raises an Event on a set when a topic gains or loses subjects. At first it tells of all there are. */
export class SetEvents {
  /** By the set's UID. */
  #followers = new Map<string, Follower[]>();

  constructor(
    private readonly topics: Topic[],
    private readonly raiseOnSet: RaiseOnSet,
  ) {}

  async raise(sets: readonly SetEntry[]): Promise<void> {
    const earlier = this.#followers;
    this.#followers = new Map();
    const reports = sets.flatMap((set) => {
      const { uid } = set.object.metadata;
      const followers = earlier.get(uid) ?? this.topics.map((topic) => new Follower(topic));
      this.#followers.set(uid, followers);
      return followers.map((follower) => follower.report(set, this.raiseOnSet));
    });
    for (const result of await Promise.allSettled(reports)) if (result.status === 'rejected') throw result.reason;
  }
}
