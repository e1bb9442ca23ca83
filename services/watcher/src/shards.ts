import { digest, FAILURES_ANNOTATION, type ObjectRef, WATCHER_LABEL } from '@kascade/api';
import { SHARD_COUNT, shardOf } from '@kascade/inventory';
import { type Client, hasCode, type KubeObject, leaseKind, mirror } from '@kascade/kube';
import { repeat, type ServiceContext } from '@kascade/runtime';
import { divide } from './division.ts';

const RENEW_MS = 2000;
const LEASE_SECONDS = 8;

/**
 * Divides the shards among the live replicas. Each renews one Lease, and all work out the same division from the
 * Leases that they see being renewed. While they disagree a shard may be served twice, which is safe. Only a replica's
 * own clock is used.
 */
export class Shards {
  /** This replica's share by the Leases. Until it has joined: the share that it will have. */
  assigned: ReadonlySet<number> = new Set();
  /** Those of them that are listed. None until it has joined. */
  served: ReadonlySet<number> = new Set();
  /** Called once the Leases have been read, and whenever the share changes. */
  onAssigned: (shards: ReadonlySet<number>) => void = () => {};
  /** Called when `served` has changed. */
  onChange: () => void = () => {};
  /** What to tell the other replicas, on this one's Lease. */
  note: () => string | undefined = () => undefined;
  /** When each Lease was last seen to change. Undefined until they have been listed. */
  #seen: Map<string, { resourceVersion: string; at: number; note?: string }> | undefined;
  #members = '';
  #listed: ReadonlySet<number> = new Set();
  #joined = false;
  readonly #name: string;

  constructor(
    private readonly service: Client,
    private readonly context: ServiceContext,
    /** A replica that cannot publish lets its Lease run out, and leaves its shards to those that can. */
    private readonly canPublish: () => boolean,
  ) {
    this.#name = `kascade-watcher-${digest([context.flags.agent, context.flags.replica], 6)}`;
  }

  serves(object: ObjectRef): boolean {
    return this.served.size === SHARD_COUNT || this.served.has(shardOf(object));
  }

  /** Says which shards are listed now. Those that are not assigned are ignored. */
  serve(shards: ReadonlySet<number>): void {
    this.#listed = new Set(shards);
    const served = new Set(this.#joined ? [...this.assigned].filter((shard) => shards.has(shard)) : []);
    if (served.size === this.served.size && [...served].every((shard) => this.served.has(shard))) return;
    this.served = served;
    this.onChange();
  }

  /** One replica writes the status of sets and requests. */
  get leading(): boolean {
    return this.#joined && this.assigned.has(0);
  }

  /** What the other live replicas tell on their Leases. */
  get notesOfOthers(): string[] {
    return this.#others().flatMap(([, { note }]) => note ?? []);
  }

  /** Reads the Leases at once, joins after `firstLists`, and hands its shards over when the signal aborts. */
  async run(firstLists: Promise<void>): Promise<void> {
    const { flags, log, signal } = this.context;
    const collection = { ...leaseKind, namespace: flags.agentNamespace };
    const onTrouble = (error: Error) => log.warn({ error: error.message }, 'cannot keep the lease');
    const client = this.service.with({ signal });
    const labels = { [WATCHER_LABEL]: flags.agent };

    const renew = async () => {
      if (!this.canPublish()) return;
      const spec = {
        holderIdentity: flags.replica,
        leaseDurationSeconds: LEASE_SECONDS,
        renewTime: new Date().toISOString().replace('Z', '000Z'),
      };
      const note = this.note();
      const annotations = note === undefined ? undefined : { [FAILURES_ANNOTATION]: note };
      const metadata = { name: this.#name, namespace: flags.agentNamespace, labels, annotations };
      await client.apply({ ...leaseKind, metadata, spec }, { fieldManager: 'kascade' });
      for (const [name, { resourceVersion, at }] of this.#seen ?? []) {
        if (name === this.#name || this.#isLive(at) || !this.leading) continue;
        await client.delete({ ...collection, name }, { preconditions: { resourceVersion } }).catch((error) => {
          if (!hasCode(error, 404, 409)) throw error;
        });
      }
    };

    await Promise.all([
      mirror({ client, collection, labelSelector: `${WATCHER_LABEL}=${flags.agent}`, signal, onTrouble }, (leases) =>
        this.#see(leases),
      ),
      firstLists.then(() => {
        this.#joined = true;
        this.serve(this.#listed);
        return repeat(RENEW_MS, signal, renew, onTrouble);
      }),
      repeat(500, signal, async () => this.#divide(), onTrouble),
    ]);
    await this.service
      .with({ signal: AbortSignal.timeout(2000) })
      .delete({ ...collection, name: this.#name })
      .catch(onTrouble);
  }

  #isLive(seenAt: number): boolean {
    return performance.now() - seenAt < LEASE_SECONDS * 1000;
  }

  #others() {
    return [...(this.#seen ?? [])].filter(([name, { at }]) => name !== this.#name && this.#isLive(at));
  }

  #see(leases: KubeObject[]): void {
    this.#seen = new Map(
      leases.map(({ metadata: { name, resourceVersion, annotations } }) => {
        const earlier = this.#seen?.get(name);
        const at = earlier?.resourceVersion === resourceVersion ? earlier.at : performance.now();
        return [name, { resourceVersion, at, note: annotations?.[FAILURES_ANNOTATION] }];
      }),
    );
    this.#divide();
  }

  #divide(): void {
    if (!this.#seen) return;
    const others = this.#others()
      .map(([name]) => name)
      .sort();
    const serving = others.length === 0 || this.canPublish();
    const members = [serving, ...others].join();
    if (members === this.#members) return;
    this.#members = members;
    this.assigned = (serving && divide([this.#name, ...others]).get(this.#name)) || new Set();
    this.context.log.info({ replicas: others.length + 1, shards: this.assigned.size }, 'shards divided');
    this.serve(this.#listed);
    this.onAssigned(this.assigned);
  }
}
