import type { ObjectRef } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { SourceName } from '../objects/describe-copy.ts';
import { shardOf } from '../shard.ts';
import type { Sink } from '../sink.ts';
import { spaceOf, type WatchState } from '../store/state.ts';
import { Table } from '../store/table.ts';
import { PackedTable } from './packed-table.ts';

/** Nothing has to do with the object, in any shard. */
export const UNNEEDED = -1;

/** Why an object is not in the inventory: the shard that it belongs to, which is not held, or {@link UNNEEDED}. */
export type Exclusion = number;

/** An object's name on its own side. On the service cluster the workspace is ''. */
export type Name = SourceName;
/** A namespace in a workspace. As a string it is written by {@link spaceOf}. */
export type Space = Omit<Name, 'name'>;
/** Without `namespace`, all of that workspace. */
export type Spaces = Pick<Space, 'workspace'> & Partial<Space>;

/** What one side holds, and why. */
export interface Criteria<Item> {
  nameOf(object: KubeObject): Name;
  /** Reduces an object if it is needed. */
  judge(object: KubeObject, name: Name): Item | Exclusion;
  /** Stands for all but an object's own content that can make it needed, without anything pointing at it. */
  circumstancesOf(space: Space): string;
  holds(name: Name): boolean;
  countIn(space: Space): number;
  /** The objects in the inventory that are needed no more. */
  surplus(): [Name, Exclusion][];
  /** Takes an object out of the inventory: because it has gone, or though it is still there. */
  remove(name: Name): void;
  evict(name: Name): void;
}

interface PassedOver {
  name: Name;
  exclusion: Exclusion;
  circumstances: string;
}

export type Sifted<Item> = { name: Name; item: Item } | PassedOver;

/** An object that was passed over, and has to be read after all. */
export interface Miss {
  name: Name;
  /** What does not count as listed without it: a shard, or its kind. */
  awaitedBy?: number | 'kind';
  /** Something points at it, so it is kept whatever it is. */
  pointedAt?: boolean;
  /** By key: the objects that cannot be acted on without it. */
  waiters?: Map<string, ObjectRef>;
}

export interface SieveEvents {
  /** A list has come in, or the watch's state has changed. */
  onState(): void;
  /** An object is missing no more. */
  onAnswer(miss: Miss): void;
}

const spaceNamed = (space: string): Space => {
  const [workspace = '', namespace = ''] = space.split('/');
  return { workspace, namespace };
};

/** Those of these spaces in which a table has something. */
function* within(table: Table<unknown> | PackedTable, { workspace, namespace }: Spaces): Iterable<string> {
  const prefix = spaceOf({ workspace, namespace: namespace ?? '' });
  if (namespace === undefined) {
    for (const space of table.groups()) if (space.startsWith(prefix)) yield space;
  } else if (table.size(prefix) > 0) yield prefix;
}

/**
 * Stands between one watch and the inventory, and lets only the needed objects through. Of the others it keeps the
 * names, so that an object which is not held is never taken for absent. Each is in one place: in the inventory, passed
 * over, or missing.
 */
export class Sieve<Item extends object> implements Sink<Sifted<Item>> {
  /** Exclusions by space, then by name. */
  #passedOver = new PackedTable();
  #missing = new Table<Miss>();
  /** By space: the circumstances in which its objects were found {@link UNNEEDED}. */
  readonly #judgedIn = new Map<string, string>();
  /** How many are missing for each shard, and for the kind. */
  readonly #awaited = new Map<number | 'kind', number>();
  #watch: WatchState = { state: 'pending' };
  #loadProblem: string | undefined;
  /** How many objects the watch shows. */
  count = 0;
  /** Called when there is something to load. */
  onMissing: () => void = () => {};

  constructor(
    private readonly sink: Sink<Item>,
    private readonly criteria: Criteria<Item>,
    private readonly events: SieveEvents,
  ) {}

  reduce(object: KubeObject): Sifted<Item> {
    const name = this.criteria.nameOf(object);
    const verdict = this.criteria.judge(object, name);
    if (typeof verdict !== 'number') return { name, item: verdict };
    if (this.#missing.get(spaceOf(name), name.name)?.pointedAt) return { name, item: this.sink.reduce(object) };
    return { name, exclusion: verdict, circumstances: verdict === UNNEEDED ? this.criteria.circumstancesOf(name) : '' };
  }

  setWatch(watch: WatchState, all?: Sifted<Item>[]): void {
    this.#watch = watch;
    if (!all) {
      this.#tellState();
      return;
    }
    this.#passedOver = new PackedTable();
    this.#missing = new Table();
    this.#judgedIn.clear();
    this.#awaited.clear();
    this.#loadProblem = undefined;
    this.count = all.length;
    for (const sifted of all) if ('exclusion' in sifted) this.#passOver(sifted);
    const items = all.flatMap((sifted) => ('item' in sifted ? sifted.item : []));
    this.sink.setWatch(watch, items);
    this.events.onState();
  }

  put(sifted: Sifted<Item>): void {
    if (!this.#forget(sifted.name) && !this.criteria.holds(sifted.name)) this.count++;
    if ('item' in sifted) this.sink.put(sifted.item);
    else this.#passOver(sifted);
  }

  remove(object: KubeObject): void {
    const name = this.criteria.nameOf(object);
    const isHeld = this.criteria.holds(name);
    if (this.#forget(name) || isHeld) this.count--;
    if (isHeld) this.criteria.remove(name);
  }

  /** What is to be loaded now. */
  get misses(): Miss[] {
    return this.#watch.state === 'listed' ? this.#missing.all() : [];
  }

  /** How many objects the watch shows in a space. */
  countIn(space: string): number {
    return this.#passedOver.size(space) + this.#missing.size(space) + this.criteria.countIn(spaceNamed(space));
  }

  /** Undefined if the name is not missing. A read answers a miss only if it began after that very miss. */
  missOf(object: KubeObject): Miss | undefined {
    const name = this.criteria.nameOf(object);
    return this.#missing.get(spaceOf(name), name.name);
  }

  /** A whole read has not shown it. A miss that the watch has answered meanwhile is left alone. */
  noteAbsent(miss: Miss): void {
    if (this.#missing.get(spaceOf(miss.name), miss.name.name) !== miss) return;
    this.#forget(miss.name);
    this.count--;
  }

  /** While loads fail, the kind counts as one that cannot be listed. */
  setLoadProblem(problem: string | undefined): void {
    if (problem === this.#loadProblem) return;
    this.#loadProblem = problem;
    this.#tellState();
  }

  /** A kind that is not listed keeps nothing waiting: none of its objects is known, and policy treats them so. */
  get #isListed(): boolean {
    return this.#watch.state === 'listed' && !this.#loadProblem;
  }

  awaits(what: number | 'kind'): boolean {
    return this.#isListed && Boolean(this.#awaited.get(what));
  }

  /** One of the objects that are being read in these spaces. */
  awaitedIn(spaces: Spaces): Miss | undefined {
    const [space] = this.#isListed ? within(this.#missing, spaces) : [];
    return space === undefined ? undefined : this.#missing.first(space);
  }

  /** Asks for an object, or without a name for all of a space. Returns one of them to wait for. */
  request(space: string, name: string | undefined, purpose: Omit<Miss, 'name'>): Miss | undefined {
    const names = name === undefined ? this.#passedOver.entries(space).map(([it]) => it) : [name];
    for (const it of names) if (this.#passedOver.get(space, it) !== undefined) this.#miss(space, it, purpose);
    if (!this.#isListed) return undefined;
    return name === undefined ? this.#missing.first(space) : this.#missing.get(space, name);
  }

  /** Asks for the objects of these shards. */
  requestShards(shards: ReadonlySet<number>): void {
    for (const space of [...this.#passedOver.groups()]) {
      for (const [name, shard] of this.#passedOver.entries(space))
        if (shards.has(shard)) this.#miss(space, name, { awaitedBy: shard });
    }
  }

  /** Where circumstances have changed, an unneeded object is asked for, or is left to its shard if that is not held. */
  requestOutdated(holdsTenant: (tenant: Space) => boolean, spaces?: Spaces): void {
    for (const space of spaces ? [...within(this.#passedOver, spaces)] : this.#judgedIn.keys()) {
      const [tenant, judgedIn] = [spaceNamed(space), this.#judgedIn.get(space)];
      if (judgedIn === undefined || judgedIn === this.criteria.circumstancesOf(tenant)) continue;
      this.#judgedIn.delete(space);
      for (const [name, exclusion] of this.#passedOver.entries(space)) {
        if (exclusion !== UNNEEDED) continue;
        if (holdsTenant(tenant)) this.#miss(space, name, { awaitedBy: 'kind' });
        else this.#passedOver.set(space, name, shardOf(tenant));
      }
    }
  }

  evictSurplus(): void {
    for (const [name, exclusion] of this.criteria.surplus())
      this.#passOver({ name, exclusion, circumstances: this.criteria.circumstancesOf(name) });
  }

  #passOver({ name, exclusion, circumstances }: PassedOver): void {
    const space = spaceOf(name);
    if (exclusion === UNNEEDED) {
      const earlier = this.#judgedIn.get(space);
      // Where they were not all judged alike, no circumstances match, and all are asked for.
      this.#judgedIn.set(space, (earlier ?? circumstances) === circumstances ? circumstances : 'mixed');
    }
    this.#passedOver.set(space, name.name, exclusion);
    if (this.criteria.holds(name)) this.criteria.evict(name);
  }

  #miss(space: string, name: string, purpose: Omit<Miss, 'name'>): void {
    const miss = { name: { ...spaceNamed(space), name }, ...purpose };
    this.#forget(miss.name);
    this.#missing.set(space, name, miss);
    this.#tally(miss, 1);
    this.onMissing();
  }

  /** Returns whether the name was passed over or missing. */
  #forget(named: Name): boolean {
    const [space, name] = [spaceOf(named), named.name];
    if (this.#passedOver.get(space, name) !== undefined) {
      this.#passedOver.set(space, name, undefined);
      if (this.#passedOver.size(space) === 0) this.#judgedIn.delete(space);
      return true;
    }
    const miss = this.#missing.get(space, name);
    if (!miss) return false;
    this.#missing.set(space, name, undefined);
    this.#tally(miss, -1);
    this.events.onAnswer(miss);
    return true;
  }

  #tally({ awaitedBy }: Miss, change: number): void {
    if (awaitedBy !== undefined) this.#awaited.set(awaitedBy, (this.#awaited.get(awaitedBy) ?? 0) + change);
  }

  #tellState(): void {
    const problem = this.#watch.state === 'listed' ? this.#loadProblem : undefined;
    this.sink.setWatch(problem ? { state: 'failed', problem } : this.#watch);
    this.events.onState();
    this.onMissing();
  }
}
