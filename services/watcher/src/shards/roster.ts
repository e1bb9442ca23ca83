import type { KubeObject } from '@kascade/kube';

export const LEASE_SECONDS = 8;
export const RENEW_MS = 2000;
/** By then a replica should have seen its own next renewal. */
const ECHO_MS = RENEW_MS + 1000;

/** Another replica's Lease. Each renewal is a new object. */
export interface Peer {
  name: string;
  resourceVersion: string;
  annotations: Record<string, string>;
  /** When this renewal was seen, by `performance.now()`. */
  seenAt: number;
}

/** Which of the other replicas are live, by the renewals that this one sees and by its own clock. */
export class Roster {
  /** Undefined until the Leases have been listed. */
  #others: Map<string, { peer: Peer; silentMs: number }> | undefined;
  #own: { resourceVersion: string; seenAt: number } | undefined;
  #agedAt = performance.now();

  constructor(private readonly ownName: string) {}

  get listed(): boolean {
    return this.#others !== undefined;
  }

  get live(): Peer[] {
    return this.#peers((silentMs) => silentMs < LEASE_SECONDS * 1000);
  }

  get dead(): Peer[] {
    return this.#peers((silentMs) => silentMs >= LEASE_SECONDS * 1000);
  }

  see(leases: KubeObject[]): void {
    const [earlier, seenAt] = [this.#others, performance.now()];
    this.#others = new Map();
    for (const { name, resourceVersion, annotations = {} } of leases.map(({ metadata }) => metadata)) {
      const known = earlier?.get(name);
      if (name === this.ownName) {
        if (this.#own?.resourceVersion !== resourceVersion) this.#own = { resourceVersion, seenAt };
      } else if (known?.peer.resourceVersion === resourceVersion) this.#others.set(name, known);
      else this.#others.set(name, { peer: { name, resourceVersion, annotations, seenAt }, silentMs: 0 });
    }
  }

  /**
   * Counts the time since the last call against the others, but not while this replica misses its own renewals. It was
   * paused then, or the API is away, and to take all the others for dead would have it load their objects.
   */
  age(isRenewing: boolean): void {
    const now = performance.now();
    const until = isRenewing && this.#own ? Math.min(now, this.#own.seenAt + ECHO_MS) : now;
    const from = Math.max(this.#agedAt, now - ECHO_MS);
    for (const other of this.#others?.values() ?? [])
      other.silentMs += Math.max(0, until - Math.max(from, other.peer.seenAt));
    this.#agedAt = now;
  }

  #peers(matches: (silentMs: number) => boolean): Peer[] {
    return [...(this.#others?.values() ?? [])].flatMap(({ peer, silentMs }) => (matches(silentMs) ? peer : []));
  }
}
