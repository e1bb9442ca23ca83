import { CUT_OFF_ANNOTATION, digest, STARTING_ANNOTATION, SUMMARY_ANNOTATION } from '@kascade/api';
import type { Peer } from './roster.ts';

/** When NATS goes or returns, the replicas notice at different moments, and that must move no shard. */
const CUT_OFF_MS = 5000;

/** It is of an older release: it holds every object, and divides the shards in another way. */
export const isLegacy = ({ annotations }: Peer): boolean => annotations[SUMMARY_ANNOTATION] === undefined;

export const isStarting = ({ annotations }: Peer): boolean => STARTING_ANNOTATION in annotations;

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
  /** Those that are still starting, and did so together with this one while no replica served. */
  #startedWith = new Set<string>();

  /**
   * In order. One that is cut off from NATS leaves its shards to the others, unless they are cut off too. Those that are
   * starting count only for each other: each lists the share that it will have, and nobody gives a shard up before that.
   * After a cold start, the first to finish leaves the others' shares to them, or it would load every tenant.
   */
  among(self: { name: string; cutOff: boolean; starting?: boolean }, peers: Peer[]): string[] {
    const starting = peers.filter(isStarting).map(({ name }) => name);
    const isColdStart = self.starting && starting.length === peers.length;
    this.#startedWith = new Set(starting.filter((name) => isColdStart || this.#startedWith.has(name)));
    const others = peers
      .filter((peer) => !isLegacy(peer) && (self.starting || !isStarting(peer) || this.#startedWith.has(peer.name)))
      .map(({ name, annotations }) => ({ name, cutOff: CUT_OFF_ANNOTATION in annotations }));
    const all = [self, ...others];
    const able = all.filter(({ cutOff }) => !cutOff);
    const now = performance.now();
    this.#splitSince = able.length > 0 && able.length < all.length ? (this.#splitSince ?? now) : undefined;
    return (now - (this.#splitSince ?? now) >= CUT_OFF_MS ? able : all).map(({ name }) => name).sort();
  }
}
