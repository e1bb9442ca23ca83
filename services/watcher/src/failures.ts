import { type FailureGroup, formatObject, parseFailureNote } from '@kascade/api';
import { blocked, type Failure } from './failure.ts';
import type { Queue } from './queue.ts';
import type { StatusCache, Unsettled } from './status-cache.ts';

/** A note must fit an annotation, however many objects fail. */
const MAX_NOTED_OBJECTS = 100;
const MAX_NOTED_PER_CAUSE = 10;
const MAX_NOTED_MESSAGE = 1000;

/** Every replica knows of these, since each sees all objects and all Outcomes. */
export const commonFailureOf = ({ failure, problem }: Unsettled): Failure | undefined => failure ?? problem;

function merged(groups: FailureGroup[]): FailureGroup[] {
  const byCause = new Map<string, FailureGroup>();
  for (const { set, code, count, objects } of groups) {
    const group = byCause.get(`${set} ${code}`) ?? { set, code, count: 0, objects: [] };
    group.count += count;
    group.objects.push(...objects);
    byCause.set(`${set} ${code}`, group);
  }
  return [...byCause.values()];
}

/**
 * The failing objects of the whole agent. Some failures show only in the queue of the replica that serves the object,
 * so each replica writes a note of those on its Lease, and reads the notes of the others.
 */
export class Failures {
  constructor(
    private readonly statusCache: StatusCache,
    private readonly queue: Pick<Queue, 'failureOf' | 'idleReasonOf'>,
    private readonly notesOfOthers: () => string[],
  ) {}

  all(): FailureGroup[] {
    const known = this.#groups((key, unsettled) => commonFailureOf(unsettled) ?? this.#ownFailureOf(key, unsettled));
    return merged([...known, ...this.notesOfOthers().flatMap(parseFailureNote)]);
  }

  /** Undefined if the others have nothing to learn from this replica. */
  note(): string | undefined {
    const own = this.#groups((key, it) => (commonFailureOf(it) ? undefined : this.#ownFailureOf(key, it)));
    const share = Math.min(Math.floor(MAX_NOTED_OBJECTS / own.length), MAX_NOTED_PER_CAUSE);
    const shortened = own.map((group) => ({
      ...group,
      objects: firstObjects([group], share).map((it) => ({ ...it, message: it.message.slice(0, MAX_NOTED_MESSAGE) })),
    }));
    return own.length > 0 ? JSON.stringify(shortened) : undefined;
  }

  #ownFailureOf(key: string, { status, waiting }: Unsettled): Failure | undefined {
    const reason = status === 'pending' && !waiting ? this.queue.idleReasonOf(key) : undefined;
    return this.queue.failureOf(key) ?? (reason ? blocked(reason) : undefined);
  }

  #groups(failureOf: (key: string, unsettled: Unsettled) => Failure | undefined): FailureGroup[] {
    const each = [...this.statusCache.unsettled].flatMap(([key, unsettled]) => {
      const { set, object } = unsettled;
      const failure = failureOf(key, unsettled);
      if (!failure || set === undefined) return [];
      return {
        set,
        code: failure.code,
        count: 1,
        objects: [{ object: formatObject(object), message: failure.message }],
      };
    });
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
