import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Replica, type Sandbox, type ServiceName, serviceNames } from '@kascade/sandbox';
import type { Stage } from '../stage.ts';
import type { Pause } from './evidence.ts';
import { type Relay, startRelay } from './relay.ts';

export const replicasOf = (service: ServiceName): string[] => [`${service}-1`, `${service}-2`];

interface Member {
  service: ServiceName;
  env: Record<string, string>;
  relay: Relay;
}

/** Two replicas of each service, and what can be done to one. */
export class Fleet {
  readonly pauses: Pause[] = [];
  readonly #members = new Map<string, Member>();

  constructor(
    private readonly stage: Stage,
    private readonly sandbox: Sandbox,
  ) {}

  async start(): Promise<void> {
    for (const service of serviceNames) {
      for (const name of replicasOf(service)) {
        const relay = await startRelay(this.sandbox.nats.url);
        const env: Member['env'] = { KASCADE_NATS_URL: relay.url };
        this.#members.set(name, { service, env, relay });
        if (service !== 'executor') continue;
        env.KASCADE_SOURCE_KUBECONFIG = await this.#account('source', name);
        env.KASCADE_KUBECONFIG = await this.#account('service', name);
      }
    }
    await Promise.all([...this.#members].map(([name, { service, env }]) => this.stage.start(service, { name, env })));
  }

  async kill(name: string, downMs: number): Promise<void> {
    const { service, env } = this.#find(name);
    await this.stage.stop(name, 'SIGKILL');
    await sleep(downMs);
    await this.stage.start(service, { name, env });
  }

  async pause(name: string, ms: number): Promise<void> {
    const { replica } = this.#find(name);
    const from = Date.now();
    replica.signal('SIGSTOP');
    await sleep(ms);
    replica.signal('SIGCONT');
    this.pauses.push({ replica: name, from, until: Date.now() });
  }

  delayMessages = (name: string, ms: number): Promise<void> => this.#find(name).relay.stall(ms);

  assertRunning(): void {
    for (const name of this.#members.keys()) this.#find(name);
  }

  async close(): Promise<void> {
    await this.stage.close();
    for (const { relay } of this.#members.values()) relay.close();
  }

  /** Throws if the replica has ended by itself, which a restart would cover up. */
  #find(name: string): Member & { replica: Replica } {
    const [member, replica] = [this.#members.get(name), this.stage.replicas.get(name)];
    if (!member || !replica?.running) throw new Error(`${name} has crashed: see ${replica?.logFile}`);
    return { ...member, replica };
  }

  /** A kubeconfig under the replica's own name, so that the audit logs tell whose read came before whose DELETE. */
  async #account(side: 'source' | 'service', name: string): Promise<string> {
    const { apply, client } = this.stage[side];
    const rbac = 'rbac.authorization.k8s.io';
    await apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'default', name } });
    await apply({
      apiVersion: `${rbac}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', namespace: 'default', name }],
    });
    const { status } = (await client.request('POST', `/api/v1/namespaces/default/serviceaccounts/${name}/token`, {
      body: { spec: { expirationSeconds: 30 * 86_400 } },
    })) as { status: { token: string } };
    return this.sandbox[side].writeKubeconfig(join(this.sandbox.dir, `${side}-${name}.kubeconfig`), status);
  }
}
