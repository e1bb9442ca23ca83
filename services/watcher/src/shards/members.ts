import { CUT_OFF_ANNOTATION, digest, STARTING_ANNOTATION, SUMMARY_ANNOTATION } from '@kascade/api';
import type { Peer } from './roster.ts';

/** When NATS goes or returns, the replicas notice at different moments, and that must move no shard. */
const CUT_OFF_MS = 5000;
/** Where no other replica serves them, a kind that is slow to list does not keep the others waiting for longer. */
export const FIRST_LISTS_MS = 30_000;
/** By then, one that started together with this one has joined and has been heard, unless something is wrong with it. */
const SHARE_KEPT_MS = FIRST_LISTS_MS + 5000;

/** It is of an older release: it holds every object, and divides the shards in another way. */
export const isLegacy = ({ annotations }: Peer): boolean => annotations[SUMMARY_ANNOTATION] === undefined;

export const isStarting = ({ annotations }: Peer): boolean => STARTING_ANNOTATION in annotations;

const isCutOff = ({ annotations }: Peer): boolean => CUT_OFF_ANNOTATION in annotations;

/** Whether such a peer takes itself for the leader, by plain rendezvous hashing of shard 0. */
export function legacyLeads(ownName: string, peers: Peer[]): boolean {
  const score = (name: string) => digest([0, name]);
  const names = [ownName, ...peers.map(({ name }) => name)];
  return peers.some((peer) => isLegacy(peer) && names.every((name) => score(peer.name) >= score(name)));
}

/** The replicas that get shards. Those of an older release get none, so that the summaries cover all. */
export class Members {
  /** Since when some replicas have reached NATS, and others have not. */
  #splitSince: number | undefined;
  /** Those that started together with this one while no replica served, for as long as either is starting. */
  #startedWith = new Set<string>();
  #joinedAt: number | undefined;

  /** Whether a peer serves this replica's share while that is starting. */
  covers(peer: Peer): boolean {
    return !isStarting(peer) && !isCutOff(peer) && !this.#startedWith.has(peer.name);
  }

  /**
   * In order. One that is cut off from NATS leaves its shards to the others, unless they are cut off too. Those that are
   * starting count only for each other: each lists the share that it will have, and nobody gives a shard up before that.
   * After a cold start, the first to finish leaves the others' shares to them for a while, or it would load every tenant.
   */
  among(self: { name: string; cutOff: boolean; starting?: boolean }, peers: Peer[]): string[] {
    const now = performance.now();
    if (!self.starting) this.#joinedAt ??= now;
    this.#startedWith = new Set(this.#fellowStarters(peers, now).map(({ name }) => name));
    const others = peers
      .filter((peer) => !isLegacy(peer) && (self.starting || !isStarting(peer) || this.#startedWith.has(peer.name)))
      .map((peer) => ({ name: peer.name, cutOff: isCutOff(peer) }));
    const all = [self, ...others];
    const able = all.filter(({ cutOff }) => !cutOff);
    this.#splitSince = able.length > 0 && able.length < all.length ? (this.#splitSince ?? now) : undefined;
    return (now - (this.#splitSince ?? now) >= CUT_OFF_MS ? able : all).map(({ name }) => name).sort();
  }

  #fellowStarters(peers: Peer[], now: number): Peer[] {
    const earlier = peers.filter(({ name }) => this.#startedWith.has(name));
    if (this.#joinedAt === undefined) return peers.every(isStarting) ? peers : earlier;
    return now - this.#joinedAt < SHARE_KEPT_MS ? earlier.filter(isStarting) : [];
  }
}
