import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Bus } from '@kascade/bus';
import { Client, type Fields } from '@kascade/kube';
import { type ControlPlane, ensureServers, installDefinitions, startControlPlane, waitFor } from '@kascade/sandbox';
import { issueCertificate } from './access/certificates.ts';
import { CHART, helm, render } from './chart.ts';
import type { Finished } from './command.ts';
import { Kubelet, tokenFileKubeconfig } from './kubelet.ts';
import { podKind, secret, secretKind, testDefinitions } from './manifests.ts';
import { type Servers, sideOf } from './servers.ts';
import { Stage, uniqueName } from './stage.ts';

const SERVERS = 3;

/**
 * The chart, installed under the restricted Pod Security level on a service cluster of its own, with its Pods
 * running as processes: the three services, and three bundled NATS servers with TLS.
 */
export class Release {
  kubelet?: Kubelet;
  /** Tokens are bound to a Secret of this name, so that deleting it revokes them. */
  #tokenAnchor = uniqueName('anchor');

  private constructor(
    readonly plane: ControlPlane,
    readonly stage: Stage,
    private readonly dir: string,
    readonly values: Fields,
  ) {}

  /** Starts the service cluster. */
  static async prepare(shared: Servers, kinds: Fields[]): Promise<Release> {
    const dir = join(shared.dir, uniqueName('release'));
    const plane = await startControlPlane({ dir, name: 'service', audit: true });
    await installDefinitions(Client.from(plane), testDefinitions);
    const servers = { ...shared, service: sideOf(plane, join(dir, 'agent.kubeconfig')) };
    const stage = await Stage.open(servers, { services: [], env: { KASCADE_AGENT: uniqueName('eu.west') } });
    const one = { replicas: 1 };
    const limits = { KASCADE_JOURNAL_MAX_MIB: '64', KASCADE_DELETIONS_MAX_MIB: '64' };
    return new Release(plane, stage, dir, {
      agent: stage.agent,
      kinds,
      logLevel: 'debug',
      watcher: one,
      policy: { ...one, env: limits },
      executor: { ...one, autoscaling: { enabled: true, minReplicas: 1 } },
      nats: { replicas: SERVERS, tlsSecret: 'nats-tls' },
    });
  }

  helm = (args: string[], values?: Fields, namespace = this.stage.agentNamespace): Promise<Finished> =>
    helm([...args, '--kubeconfig', this.plane.kubeconfig, '--namespace', namespace], values);

  async install(): Promise<void> {
    const { source, service, agentNamespace: namespace } = this.stage;
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await service.patch({ apiVersion: 'v1', kind: 'Namespace', name: namespace }, { metadata: { labels } });
    await source.makeNamespace(namespace);
    for (const manifest of await render({ ...this.values, target: 'source' }, namespace)) await source.apply(manifest);
    await Promise.all([this.#issueSourceTokens(), this.issueCertificate()]);
    const { code, stderr } = await this.helm(['install', 'kascade', CHART], this.values);
    if (code !== 0) throw new Error(stderr);

    const pods = await waitFor('the Pods to be admitted', async () => {
      const admitted = await service.client.list({ ...podKind, namespace });
      return admitted.length === 3 + SERVERS && admitted;
    });
    this.kubelet = new Kubelet(pods, {
      dir: this.dir,
      cluster: service,
      server: this.plane,
      bin: dirname((await ensureServers()).natsServer),
      tokenOf: (account) => this.token('service', account),
    });
    await this.kubelet.start();
  }

  async token(side: 'source' | 'service', account: string): Promise<string> {
    const { agentNamespace: namespace, [side]: cluster } = this.stage;
    await cluster.apply(secret({ namespace, name: this.#tokenAnchor }));
    const spec = { boundObjectRef: { ...secretKind, name: this.#tokenAnchor } };
    const reply = await cluster.client.request(
      'POST',
      `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`,
      { body: { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec } },
    );
    return (reply as { status: { token: string } }).status.token;
  }

  /** A client with a service's rights on one side. */
  async clientOf(side: 'source' | 'service', service: string): Promise<Client> {
    const account = side === 'source' ? `kascade-${this.stage.agent}-${service}` : `kascade-${service}`;
    return Client.from({ kubeconfig: await this.kubeconfigOf(side, account) });
  }

  async kubeconfigOf(side: 'source' | 'service', account: string): Promise<string> {
    const config = JSON.parse(tokenFileKubeconfig(this.stage.servers[side]));
    config.users[0].user = { token: await this.token(side, account) };
    const kubeconfig = join(this.dir, uniqueName('kubeconfig'));
    writeFileSync(kubeconfig, JSON.stringify(config));
    return kubeconfig;
  }

  /** Hands the Pods new tokens for both sides, and revokes all earlier ones. */
  async rotateTokens(): Promise<void> {
    const { source, service, agentNamespace: namespace } = this.stage;
    const old = { ...secretKind, namespace, name: this.#tokenAnchor };
    this.#tokenAnchor = uniqueName('anchor');
    await this.#issueSourceTokens();
    await this.kubelet?.syncVolumes();
    await Promise.all([source.delete(old), service.delete(old)]);
  }

  /** Puts a new self-signed certificate into the Secret, so that neither side trusts the other's old one. */
  async issueCertificate(): Promise<void> {
    const { cert, key } = await issueCertificate(this.dir, 'nats');
    const files = { 'ca.crt': cert, 'tls.crt': cert, 'tls.key': key };
    await this.stage.service.apply(secret({ namespace: this.stage.agentNamespace, name: 'nats-tls' }, files));
  }

  async password(role: string): Promise<string> {
    const name = `kascade-nats-${role}`;
    const { data } = await this.stage.service.until({ ...secretKind, namespace: this.stage.agentNamespace, name });
    return atob((data as { password: string }).password);
  }

  /** The flags by which a role reaches one NATS server. */
  async natsFlags(role: string, { server = 0, password = '' } = {}) {
    const { agent } = this.stage;
    const user = `kascade-${agent}-${role}:${password || (await this.password(role))}`;
    const natsUrl = `nats://${user}@${this.kubelet?.address(`kascade-nats-${server}`, 4222)}`;
    return { agent, natsUrl, natsCa: join(this.dir, 'nats.crt') };
  }

  /** Runs a task on a connection of that role's user. */
  async asNatsUser<T>(role: string, task: (bus: Bus) => Promise<T>, options?: { server?: number; password?: string }) {
    const bus = await Bus.connect(await this.natsFlags(role, options), role);
    return task(bus).finally(() => bus.close());
  }

  async close(): Promise<void> {
    await this.kubelet?.stop();
    await this.plane.stop();
  }

  async #issueSourceTokens(): Promise<void> {
    const { agent, agentNamespace: namespace, servers, service } = this.stage;
    for (const name of ['watcher', 'executor']) {
      const token = await this.token('source', `kascade-${agent}-${name}`);
      const files = { kubeconfig: tokenFileKubeconfig(servers.source), token };
      await service.apply(secret({ namespace, name: `kascade-source-${name}` }, files));
    }
  }
}
