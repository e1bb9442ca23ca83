import { type KindRef, kindKey, type ObjectRef, objectKey, sameJson } from '@kascade/api';
import type { KindPlan } from '../catalog.ts';
import { recordedPrimary, referrersOf } from '../graph/related.ts';
import type { ListedSource } from '../inventory.ts';
import type { ServiceObject } from '../objects/describe-copy.ts';
import { ALL_SHARDS, SHARD_COUNT, shardOf } from '../shard.ts';
import type { Sink } from '../sink.ts';
import { type Pair, pairOf, type State, type Store } from '../store/state.ts';
import type { Writer } from '../store/writer.ts';
import type { Holder } from './holder.ts';
import { Meetings } from './meetings.ts';
import { type Pointer, pointersOf } from './pointers.ts';
import { serviceCriteria } from './service-criteria.ts';
import { type Miss, Sieve, type SieveEvents, type Spaces } from './sieve.ts';
import { sourceCriteria } from './source-criteria.ts';

type Side = Pointer['side'];
type AnySieve = Sieve<ListedSource> | Sieve<ServiceObject>;

/**
 * Keeps an inventory down to what some shards need: their tenants' objects that a set has to do with, and what those
 * point at. Only the view of an object that is in a {@link listed} shard, and {@link complete}, can be relied on.
 */
export class WorkingSet {
  /** The assigned shards of which nothing is missing. */
  listed: ReadonlySet<number> = new Set();
  /** Why every tenant is held, whichever shards are assigned. */
  heldWholeFor: string | undefined;
  /** Called when one of those two has changed. */
  onChange: () => void = () => {};

  #assigned: ReadonlySet<number> = new Set();
  #held: ReadonlySet<number> = new Set();
  /** The held shards that have been loaded, with all that their objects point at. */
  readonly #loaded = new Set<number>();
  readonly #sieves = new Map<AnySieve, { side: Side; store: Store }>();
  readonly #meetings: Meetings;
  readonly #holder: Holder;
  readonly #events: SieveEvents = {
    onState: () => this.#review(),
    onAnswer: ({ awaitedBy, waiters }) => {
      for (const object of waiters?.values() ?? []) this.announce(object);
      if (awaitedBy !== undefined) this.#settleSoon();
    },
  };
  #isDue = false;
  #selection: string[][] = [];

  constructor(
    private readonly state: State,
    writer: Writer,
    private readonly announce: (object: ObjectRef) => void,
  ) {
    const meetings = new Meetings(state, () => this.#reviewMeetings());
    this.#meetings = meetings;
    this.#holder = {
      state,
      writer,
      // Outside kcp, a cluster-scoped object may own a source of any namespace, or give it labels.
      holdsTenant: (tenant) => this.#held.has(shardOf(tenant)) || (tenant.workspace === '' && tenant.namespace === ''),
      noteSource: (...source) => meetings.noteSource(...source),
      noteServiceObject: (...object) => meetings.noteServiceObject(...object),
    };
  }

  assign(shards: ReadonlySet<number>): void {
    this.#assigned = shards;
    this.#review();
  }

  /** Each sieve counts until its signal aborts. */
  sieveSources(plan: KindPlan, endpoint: string, sink: Sink<ListedSource>, signal: AbortSignal): Sieve<ListedSource> {
    const store = this.#storeOf(plan);
    const sieve = new Sieve(sink, sourceCriteria(this.#holder, store, endpoint, sink), this.#events);
    this.#add(sieve, 'source', store, signal);
    return sieve;
  }

  sieveServiceObjects(
    plan: KindPlan,
    own: KindRef,
    sink: Sink<ServiceObject>,
    signal: AbortSignal,
  ): Sieve<ServiceObject> {
    const store = this.#storeOf(plan);
    const sieve = new Sieve(sink, serviceCriteria(this.#holder, store, plan, own, sink), this.#events);
    this.#add(sieve, 'service', store, signal);
    return sieve;
  }

  /**
   * Whether all that an object's facts rest on is in the inventory. If not, the rest is asked for, and the object is
   * announced as changed when that has come.
   */
  complete(object: ObjectRef): boolean {
    if (!this.#assigned.has(shardOf(object))) return false;
    const pair = pairOf(this.state, object);
    // What is sent back rests on the originals that its primaries ask for.
    const askers = referrersOf(this.state, object).filter(({ primary }) => primary.asks.length > 0);
    const recorded = pair && recordedPrimary(pair);
    const concerned = [pair, ...askers, recorded && pairOf(this.state, recorded)];
    const pointedAt = concerned.flatMap((it) => (it ? this.#requestPointedAt(it) : []));
    const miss = pointedAt[0] ?? (pair?.seat?.direction === 'coming' ? this.#missingPeerOf(object) : undefined);
    if (miss) miss.waiters = (miss.waiters ?? new Map()).set(objectKey(object), object);
    return miss === undefined;
  }

  /** The sets have changed, or perhaps only their status. */
  noteCatalog(): void {
    const selection = this.state.catalog.sets.map(({ hash, kinds }) => [hash, ...kinds.keys()]);
    if (sameJson(selection, this.#selection)) return;
    this.#selection = selection;
    this.#review();
  }

  /** A Namespace's labels or a workspace's path may have changed: in these spaces, or else in any. */
  noteSurroundings(spaces?: Spaces): void {
    for (const sieve of this.#sourceSieves()) sieve.requestOutdated(this.#holder.holdsTenant, spaces);
    this.#settleSoon();
  }

  #sourceSieves(): AnySieve[] {
    return [...this.#sieves].flatMap(([sieve, { side }]) => (side === 'source' ? sieve : []));
  }

  /** Sources that come to be selected together are read kind by kind, and any of them may have its turn first. */
  #missingPeerOf({ workspace, namespace }: ObjectRef): Miss | undefined {
    const sieves = this.#sourceSieves().filter((sieve) => sieve.awaits('kind'));
    // Outside kcp, a cluster-scoped object takes turns with those of every namespace.
    const namespaces = workspace || !namespace ? [undefined] : [namespace, ''];
    return sieves.flatMap((sieve) =>
      namespaces.flatMap((it) => sieve.awaitedIn({ workspace, namespace: it }) ?? []),
    )[0];
  }

  #storeOf({ kind }: { kind: KindRef }): Store {
    return this.state.stores.get(kindKey(kind)) as Store;
  }

  #add(sieve: AnySieve, side: Side, store: Store, signal: AbortSignal): void {
    this.#sieves.set(sieve, { side, store });
    signal.addEventListener('abort', () => {
      this.#sieves.delete(sieve);
      this.#settleSoon();
    });
  }

  #requestPointedAt(pair: Pair, awaitedBy?: Miss['awaitedBy']): Miss[] {
    const misses: Miss[] = [];
    for (const { side, kind, space, name } of pointersOf(pair)) {
      const store = this.state.stores.get(kind);
      for (const [sieve, it] of this.#sieves) {
        const miss =
          it.side === side && it.store === store && sieve.request(space, name, { awaitedBy, pointedAt: true });
        if (miss) misses.push(miss);
      }
    }
    return misses;
  }

  #reviewMeetings(): void {
    if (!this.heldWholeFor && this.#meetings.reason()) this.#review();
  }

  /** Brings the inventory in line with the shards and the sets. It looks at every object. */
  #review(): void {
    // The watches of a kind that the sets have dropped are about to end.
    for (const [sieve, { store }] of this.#sieves) if (this.#storeOf(store) !== store) this.#sieves.delete(sieve);
    const reason = this.#meetings.reason();
    const isNews = reason !== this.heldWholeFor;
    this.heldWholeFor = reason;
    this.#held = reason ? new Set(ALL_SHARDS) : this.#assigned;
    for (const shard of this.#loaded) if (!this.#held.has(shard)) this.#loaded.delete(shard);

    // The first round takes away those who point at what the second takes away.
    for (const _round of [1, 2]) for (const sieve of this.#sieves.keys()) sieve.evictSurplus();
    for (const sieve of this.#sieves.keys()) {
      sieve.requestShards(this.#held);
      sieve.requestOutdated(this.#holder.holdsTenant);
    }
    this.#requestAllPointedAt((shard) => this.#loaded.has(shard), 'kind');
    this.#settle(isNews);
  }

  #requestAllPointedAt(among: (shard: number) => boolean, awaitedBy?: 'kind'): void {
    for (const { pairs } of this.state.stores.values()) {
      for (const space of pairs.groups()) {
        const shard = shardOf((pairs.first(space) as Pair).object);
        if (!among(shard)) continue;
        for (const pair of pairs.values(space)) this.#requestPointedAt(pair, awaitedBy ?? shard);
      }
    }
  }

  #settleSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      this.#settle();
    });
  }

  /** Works out what is listed now. */
  #settle(isNews = false): void {
    const sieves = [...this.#sieves.keys()];
    const isAwaited = (shard: number) => sieves.some((sieve) => sieve.awaits(shard));
    // A shard's own objects come first. Only they tell what else it needs, which may keep it waiting again.
    const arrived = new Set([...this.#held].filter((shard) => !this.#loaded.has(shard) && !isAwaited(shard)));
    if (arrived.size > 0) this.#requestAllPointedAt((shard) => arrived.has(shard));
    for (const shard of this.#held) {
      if (isAwaited(shard)) this.#loaded.delete(shard);
      else this.#loaded.add(shard);
    }

    for (const store of this.state.stores.values()) store.relisting = false;
    for (const [sieve, { store }] of this.#sieves) store.relisting ||= sieve.awaits('kind');

    const isWhole = this.#loaded.size === SHARD_COUNT;
    const listed = [...this.#assigned].filter((shard) => (this.heldWholeFor ? isWhole : this.#loaded.has(shard)));
    const hasChanged = listed.length !== this.listed.size || listed.some((shard) => !this.listed.has(shard));
    if (hasChanged) this.listed = new Set(listed);
    if (hasChanged || isNews) this.onChange();
  }
}
