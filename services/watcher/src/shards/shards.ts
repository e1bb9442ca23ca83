import { CUT_OFF_ANNOTATION, type ObjectRef, STARTING_ANNOTATION } from '@kascade/api';
import { SHARD_COUNT, shardOf } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { repeat, type ServiceContext } from '@kascade/runtime';
import { divide } from './division.ts';
import { Lease } from './lease.ts';
import { isLegacy, legacyLeads, Members } from './members.ts';
import { type Peer, RENEW_MS, Roster } from './roster.ts';

const TICK_MS = 100;
const EARLY_RENEWAL_MS = 400;
/** A process that has not run for this long was paused, and its watches get {@link CATCH_UP_MS}. */
const PAUSE_MS = 4000;
const CATCH_UP_MS = 2000;

/**
 * Divides the shards among the live replicas. Each renews one Lease, and all work out the same division from the
 * Leases that they see being renewed. While they disagree a shard may be served twice, which is safe. Only a replica's
 * own clock is used.
 */
export class Shards {
  /** This replica's share by the Leases. Until it has joined: the share that it will have. */
  assigned: ReadonlySet<number> = new Set();
  /** Those of them that are listed. None until it has joined. Each change makes a new set. */
  served: ReadonlySet<number> = new Set();
  /** Called once the Leases have been read, and whenever the share changes. */
  onAssigned: (shards: ReadonlySet<number>) => void = () => {};
  /** Called when `served` has changed. */
  onChange: (before: ReadonlySet<number>) => void = () => {};
  /** What to tell the other replicas, on this one's Lease. */
  annotations: () => Record<string, string> = () => ({});
  readonly #lease: Lease;
  readonly #roster: Roster;
  readonly #members = new Members();
  #dividedAmong: string | undefined;
  #listed: ReadonlySet<number> = new Set();
  #joined = false;
  #hasNews = false;
  #renewed = { at: Number.NEGATIVE_INFINITY, cutOff: false };
  #ranAt = performance.now();
  #awakeAt = 0;

  constructor(
    service: Client,
    private readonly context: ServiceContext,
    private readonly canPublish: () => boolean,
  ) {
    this.#lease = new Lease(service, context);
    this.#roster = new Roster(this.#lease.name);
  }

  serves(object: ObjectRef): boolean {
    return this.served.size === SHARD_COUNT || this.served.has(shardOf(object));
  }

  /** Says which shards are listed now. Those that are not assigned are ignored. */
  serve(shards: ReadonlySet<number>): void {
    this.#listed = new Set(shards);
    const before = this.served;
    const served = new Set(this.#joined ? [...this.assigned].filter((shard) => shards.has(shard)) : []);
    if (served.size === before.size && [...served].every((shard) => before.has(shard))) return;
    this.served = served;
    this.onChange(before);
  }

  /** The other live replicas. */
  get peers(): Peer[] {
    return this.#roster.live;
  }

  /** Some other replica serves the shards while this one lists. */
  get covered(): boolean {
    return this.peers.some((peer) => this.#members.covers(peer));
  }

  /** It may write statuses: it has joined, and no peer of an older release writes them all. */
  get reporting(): boolean {
    return this.#joined && !legacyLeads(this.#lease.name, this.peers);
  }

  /** One replica writes the status of sets. */
  get leading(): boolean {
    return this.assigned.has(0) && this.reporting;
  }

  /** False for a moment after the process was paused, when what it lacks may only be what it has yet to hear. */
  get awake(): boolean {
    const now = performance.now();
    return now - this.#ranAt < PAUSE_MS && now >= this.#awakeAt;
  }

  /** The annotations have changed in a way that another replica may be waiting for. */
  renewSoon(): void {
    this.#hasNews = true;
  }

  /** Reads the Leases at once, joins after `firstLists`, and hands its shards over when the signal aborts. */
  async run(firstLists: Promise<void>): Promise<void> {
    const { log, signal } = this.context;
    const onTrouble = (error: Error) => log.warn({ error: error.message }, 'cannot keep the lease');
    await Promise.all([
      this.#lease.watchAll((leases) => {
        this.#roster.see(leases);
        this.#divide();
      }, onTrouble),
      firstLists.then(() => {
        this.#joined = true;
        this.#renewed.at = Number.NEGATIVE_INFINITY;
        this.#divide();
        this.serve(this.#listed);
      }),
      repeat(TICK_MS, signal, () => this.#renewIfDue(), onTrouble),
      repeat(TICK_MS, signal, async () => this.#tick(), onTrouble),
    ]);
    await this.#lease.release().catch(onTrouble);
  }

  /** A peer of an older release leaves shards to any Lease that is renewed, also to one that cannot serve them. */
  get #isRenewing(): boolean {
    return this.#roster.listed && ((this.#joined && this.canPublish()) || !this.peers.some(isLegacy));
  }

  async #renewIfDue(): Promise<void> {
    const [at, cutOff] = [performance.now(), !this.canPublish()];
    const isEarly = (this.#hasNews && this.peers.length > 0) || cutOff !== this.#renewed.cutOff;
    if (at - this.#renewed.at < (isEarly ? EARLY_RENEWAL_MS : RENEW_MS) || !this.#isRenewing) return;
    this.#renewed = { at, cutOff };
    this.#hasNews = false;
    await this.#lease.renew({
      ...this.annotations(),
      ...(cutOff && { [CUT_OFF_ANNOTATION]: 'true' }),
      ...(!this.#joined && { [STARTING_ANNOTATION]: 'true' }),
    });
    if (this.leading) for (const peer of this.#roster.dead) await this.#lease.remove(peer);
  }

  #tick(): void {
    const now = performance.now();
    if (now - this.#ranAt >= PAUSE_MS) this.#awakeAt = now + CATCH_UP_MS;
    this.#ranAt = now;
    this.#roster.age(this.#isRenewing);
    this.#divide();
  }

  #divide(): void {
    if (!this.#roster.listed) return;
    const { name } = this.#lease;
    const members = this.#members.among({ name, cutOff: !this.canPublish(), starting: !this.#joined }, this.peers);
    if (members.join() === this.#dividedAmong) return;
    this.#dividedAmong = members.join();
    this.assigned = divide(members).get(name) ?? new Set();
    this.context.log.info({ replicas: members.length, shards: this.assigned.size }, 'shards divided');
    this.serve(this.#listed);
    this.onAssigned(this.assigned);
  }
}
