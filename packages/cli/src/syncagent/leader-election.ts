import { type Client, hasCode, type KubeObject, leaseKind, type Target } from '@kascade/kube';
import { pause, type Service, type ServiceContext } from '@kascade/runtime';

/** controller-runtime's times, so that a candidate may be api-syncagent. */
const LEASE_SECONDS = 15;
const RENEW_DEADLINE_MS = 10_000;
const RETRY_MS = 2000;

interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  leaseTransitions?: number;
}
const specOf = (lease: KubeObject | undefined) => (lease?.spec ?? {}) as LeaseSpec;
const microTime = () => new Date().toISOString().replace('Z', '000Z');

/** Election by api-syncagent's own Lease. So in a rolling update from one to the other, the two never sync at once. */
export class LeaderElection {
  readonly #target: Target;
  #leading = false;
  /** When the Lease last changed, by this process's clock: the holder's may differ. */
  #seen = { resourceVersion: '', at: 0 };

  constructor(
    private readonly client: Client,
    private readonly flags: { agent: string; agentNamespace: string; replica: string },
  ) {
    this.#target = { ...leaseKind, namespace: flags.agentNamespace, name: `syncagent.${flags.agent}` };
  }

  /** Campaigns, then renews. It fails once the Lease is lost, which stops every service. */
  readonly run: Service = async ({ log, signal, readyWhen }) => {
    readyWhen(() => undefined);
    for (let renewedAt = 0; !signal.aborted; await pause(RETRY_MS, signal)) {
      const askedAt = performance.now();
      const limitMs = this.#leading ? renewedAt + RENEW_DEADLINE_MS - askedAt : RENEW_DEADLINE_MS;
      const holds = await this.#takeOrRenew(Math.max(0, Math.round(limitMs))).catch((error: Error) => {
        if (!hasCode(error, 409)) log.warn({ error: error.message }, 'cannot take or renew the lease');
      });
      if (holds) {
        if (!this.#leading) log.info('leading');
        this.#leading = true;
        renewedAt = askedAt;
      } else if (this.#leading && (holds === false || performance.now() - renewedAt > RENEW_DEADLINE_MS)) {
        throw new Error(`the Lease ${this.#target.name} was lost: another replica may lead by now`);
      }
    }
  };

  /** A replica that stands by is ready, or a rolling update would never end the leader. */
  whenLeading(service: Service): Service {
    return async (context: ServiceContext) => {
      context.readyWhen(() => (this.#leading ? 'starting to lead' : undefined));
      while (!this.#leading && !context.signal.aborted) await pause(50, context.signal);
      if (!context.signal.aborted) await service(context);
    };
  }

  /** Lets the next candidate start at once. If this fails, the Lease runs out. */
  async release(): Promise<void> {
    if (!this.#leading) return;
    const release = [
      { op: 'test', path: '/spec/holderIdentity', value: this.flags.replica },
      { op: 'replace', path: '/spec/holderIdentity', value: '' },
    ];
    await this.client
      .with({ signal: AbortSignal.timeout(RETRY_MS) })
      .jsonPatch(this.#target, release)
      .catch(() => {});
  }

  #hasRunOut(lease: KubeObject): boolean {
    const { resourceVersion } = lease.metadata;
    if (resourceVersion !== this.#seen.resourceVersion) this.#seen = { resourceVersion, at: performance.now() };
    const { holderIdentity, leaseDurationSeconds = LEASE_SECONDS } = specOf(lease);
    return !holderIdentity || performance.now() - this.#seen.at > leaseDurationSeconds * 1000;
  }

  /** False if another holds it. */
  async #takeOrRenew(limitMs: number): Promise<boolean> {
    const client = this.client.with({ signal: AbortSignal.timeout(limitMs) });
    const lease = await client.get(this.#target);
    const { holderIdentity, acquireTime, leaseTransitions = -1 } = specOf(lease);
    const isOwn = holderIdentity === this.flags.replica;
    if (lease && !isOwn && !this.#hasRunOut(lease)) return false;

    const spec = {
      holderIdentity: this.flags.replica,
      leaseDurationSeconds: LEASE_SECONDS,
      renewTime: microTime(),
      acquireTime: isOwn ? acquireTime : microTime(),
      leaseTransitions: isOwn ? Math.max(0, leaseTransitions) : leaseTransitions + 1,
    };
    const { name, namespace } = this.#target;
    await (lease
      ? client.put({ ...lease, ...leaseKind, spec })
      : client.create({ ...leaseKind, metadata: { name, namespace }, spec }));
    return true;
  }
}
