import { digest, WATCHER_LABEL } from '@kascade/api';
import { type Client, hasCode, leaseKind, mirror } from '@kascade/kube';
import type { ServiceContext } from '@kascade/runtime';
import { LEASE_SECONDS, type Peer } from './roster.ts';

/** The requests of one replica on the watchers' Leases. */
export class Lease {
  readonly name: string;
  readonly #collection;
  readonly #client: Client;

  constructor(
    private readonly service: Client,
    private readonly context: ServiceContext,
  ) {
    const { flags, signal } = context;
    this.name = `kascade-watcher-${digest([flags.agent, flags.replica], 6)}`;
    this.#collection = { ...leaseKind, namespace: flags.agentNamespace };
    this.#client = service.with({ signal });
  }

  watchAll(onChange: Parameters<typeof mirror>[1], onTrouble: (error: Error) => void): Promise<void> {
    const { flags, signal } = this.context;
    const labelSelector = `${WATCHER_LABEL}=${flags.agent}`;
    return mirror({ client: this.#client, collection: this.#collection, labelSelector, signal, onTrouble }, onChange);
  }

  async renew(annotations: Record<string, string>): Promise<void> {
    const { agent, agentNamespace, replica } = this.context.flags;
    const metadata = { name: this.name, namespace: agentNamespace, labels: { [WATCHER_LABEL]: agent }, annotations };
    const spec = {
      holderIdentity: replica,
      leaseDurationSeconds: LEASE_SECONDS,
      renewTime: new Date().toISOString().replace('Z', '000Z'),
    };
    await this.#client.apply({ ...leaseKind, metadata, spec }, { fieldManager: 'kascade' });
  }

  /** Unless it has been renewed after all. */
  async remove({ name, resourceVersion }: Peer): Promise<void> {
    await this.#client.delete({ ...this.#collection, name }, { preconditions: { resourceVersion } }).catch((error) => {
      if (!hasCode(error, 404, 409)) throw error;
    });
  }

  /** Works after the signal has aborted. */
  async release(): Promise<void> {
    await this.service.with({ signal: AbortSignal.timeout(2000) }).delete({ ...this.#collection, name: this.name });
  }
}
