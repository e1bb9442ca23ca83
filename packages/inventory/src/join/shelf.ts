import { type Copy, type KindRef, kindKey, type ObjectRef, type Occupant, type Source } from '@kascade/api';
import type { ServiceObject, SourceName } from '../objects/describe-copy.ts';
import type { Primary } from './primary.ts';

/** All that is known under one source's name. */
export interface Pair {
  object: ObjectRef;
  source: Source | undefined;
  copy: Copy | undefined;
  /** Not ours, yet tied to this source: api-syncagent's copy of it, or an object held for adoption. */
  rival: Occupant | undefined;
  /** A copy should be there: one was seen, and Kascade has not deleted it. */
  hadCopy: boolean;
  /** This source came without a copy, and has never had the finalizer. */
  awaitsFirstCopy: boolean;
  /** Set while it refers to related objects. */
  primary: Primary | undefined;
}

/** How far one list-and-watch has come. Only `listed` says anything about which objects exist. */
export type Feed = { state: 'pending' | 'listed' } | { state: 'missing' | 'failed'; problem: string };

/** Values by a group and a name, such that a whole group can be walked. */
class Grouped<Value> {
  readonly #groups = new Map<string, Map<string, Value>>();

  get(group: string, name: string): Value | undefined {
    return this.#groups.get(group)?.get(name);
  }

  set(group: string, name: string, value: Value): void {
    this.#groups.set(group, (this.#groups.get(group) ?? new Map()).set(name, value));
  }

  delete(group: string, name: string): void {
    const values = this.#groups.get(group);
    if (values?.delete(name) && values.size === 0) this.#groups.delete(group);
  }

  namesIn(group: string): Iterable<string> {
    return this.#groups.get(group)?.keys() ?? [];
  }

  *[Symbol.iterator](): Iterator<Value> {
    for (const values of this.#groups.values()) yield* values.values();
  }
}

export const spaceOf = ({ workspace, namespace }: Omit<SourceName, 'name'>): string => `${workspace}/${namespace}`;

/** The objects of one kind, on both sides. */
export class Shelf {
  /** By workspace and namespace, then by name. */
  readonly pairs = new Grouped<Pair>();
  /** The service cluster's objects by namespace, then by name. A copy is entered as its pair. */
  readonly placed = new Grouped<Pair | Exclude<ServiceObject, { copy: Copy }>>();
  /** By endpoint, which is '' outside kcp. */
  readonly sourceFeeds = new Map<string, Feed>();
  serviceFeed: Feed = { state: 'pending' };
  /** The kind's name in URLs, once the source has told it. */
  plural?: string;
  /** Its CRD on the source is being deleted. */
  terminating = false;

  constructor(public kind: KindRef) {}

  get feeds(): Feed[] {
    return [...this.sourceFeeds.values(), this.serviceFeed];
  }

  /** Why the kind cannot be seen in full: a line for each list that failed, or whose side lacks the kind. */
  get gaps(): { side: string; state: 'missing' | 'failed'; message: string }[] {
    const { kind, apiVersion } = this.kind;
    return this.feeds.flatMap((feed) => {
      if (!('problem' in feed)) return [];
      const side = feed === this.serviceFeed ? 'service cluster' : 'source';
      const message =
        feed.state === 'missing'
          ? `the ${side} has no kind ${kind} in ${apiVersion}`
          : `${kindKey(this.kind)} cannot be listed on the ${side}: ${feed.problem}`;
      return { side, state: feed.state, message };
    });
  }

  refOf({ workspace, namespace, name }: SourceName): ObjectRef {
    return { apiVersion: this.kind.apiVersion, kind: this.kind.kind, workspace, namespace, name };
  }

  find(name: SourceName): Pair | undefined {
    return this.pairs.get(spaceOf(name), name.name);
  }

  ensure(name: SourceName): Pair {
    const known = this.find(name);
    if (known) return known;
    const pair = {
      object: this.refOf(name),
      source: undefined,
      copy: undefined,
      rival: undefined,
      hadCopy: false,
      awaitsFirstCopy: false,
      primary: undefined,
    };
    this.pairs.set(spaceOf(name), name.name, pair);
    return pair;
  }

  dropIfEmpty(pair: Pair): void {
    if (!pair.source && !pair.copy && !pair.rival) this.pairs.delete(spaceOf(pair.object), pair.object.name);
  }
}
