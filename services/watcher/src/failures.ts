import { type FailureGroup, formatObject } from '@kascade/api';
import { blocked, type Failure } from './failure.ts';
import type { Queue } from './queue.ts';
import type { StatusCache, Unsettled } from './status-cache.ts';

/** A note must fit an annotation, however many objects fail. */
const MAX_NOTED_OBJECTS = 50;
const MAX_NOTED_CAUSES = 200;
const MAX_NOTED_PER_CAUSE = 10;
const MAX_NOTED_MESSAGE = 1000;

/** These show in the facts or in an Outcome, and the others only in the queue. */
export const commonFailureOf = ({ failure, problem }: Unsettled): Failure | undefined => failure ?? problem;

export function merged(groups: FailureGroup[]): FailureGroup[] {
  const byCause = new Map<string, FailureGroup>();
  for (const { set, code, count, objects } of groups) {
    const group = byCause.get(`${set} ${code}`) ?? { set, code, count: 0, objects: [] };
    group.count += count;
    for (const object of objects) group.objects.push(object);
    byCause.set(`${set} ${code}`, group);
  }
  return [...byCause.values()];
}

/** For each cause, the highest of several counts that may be of the same objects. Of equal ones, the first. */
export function greatest(...accounts: FailureGroup[][]): FailureGroup[] {
  const byCause = new Map<string, FailureGroup>();
  for (const group of accounts.flatMap(merged)) {
    const cause = `${group.set} ${group.code}`;
    if (group.count > (byCause.get(cause)?.count ?? 0)) byCause.set(cause, group);
  }
  return [...byCause.values()];
}

/** For an annotation: each group names at most that many objects. */
export const shortened = (groups: FailureGroup[], max: number): FailureGroup[] =>
  groups.slice(0, MAX_NOTED_CAUSES).map((group) => ({
    ...group,
    objects: firstObjects([group], Math.min(max, MAX_NOTED_PER_CAUSE)).map(({ object, message }) => ({
      object,
      message: message.slice(0, MAX_NOTED_MESSAGE),
    })),
  }));

/** The failing objects of the served shards. */
export class Failures {
  constructor(
    private readonly statusCache: StatusCache,
    private readonly queue: Pick<Queue, 'failureOf' | 'idleReasonOf'>,
  ) {}

  all(): FailureGroup[] {
    return this.#groups((key, unsettled) => commonFailureOf(unsettled) ?? this.#ownFailureOf(key, unsettled));
  }

  /** For a peer of an older release, which sees all objects and all Outcomes: what it cannot know, if anything. */
  note(): string | undefined {
    const own = this.#groups((key, it) => (commonFailureOf(it) ? undefined : this.#ownFailureOf(key, it)));
    return own.length > 0 ? JSON.stringify(shortened(own, Math.floor(MAX_NOTED_OBJECTS / own.length))) : undefined;
  }

  #ownFailureOf(key: string, { status, waiting }: Unsettled): Failure | undefined {
    const reason = status === 'pending' && !waiting ? this.queue.idleReasonOf(key) : undefined;
    return this.queue.failureOf(key) ?? (reason ? blocked(reason) : undefined);
  }

  #groups(failureOf: (key: string, unsettled: Unsettled) => Failure | undefined): FailureGroup[] {
    const each: FailureGroup[] = [];
    for (const [key, unsettled] of this.statusCache.unsettled) {
      const { set, object } = unsettled;
      const failure = failureOf(key, unsettled);
      if (!failure || set === undefined) continue;
      const objects = [{ object: formatObject(object), message: failure.message }];
      each.push({ set, code: failure.code, count: 1, objects });
    }
    return merged(each);
  }
}

export const countOf = (groups: FailureGroup[]): number => groups.reduce((sum, { count }) => sum + count, 0);

/** By name, so that the list stays the same while the failures do. */
export const firstObjects = (groups: FailureGroup[], max: number): FailureGroup['objects'] =>
  groups
    .flatMap(({ objects }) => objects)
    .sort((a, b) => (a.object < b.object ? -1 : 1))
    .slice(0, max);
