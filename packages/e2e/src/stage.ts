import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { CopySetStatus, copySetKind, markKeys, SyncRequestStatus, syncRequestKind } from '@kascade/api';
import type { Fields, KubeObject, Target } from '@kascade/kube';
import { type Replica, type ServiceName, serviceNames, startReplica, waitFor } from '@kascade/sandbox';
import { Cluster, type Named } from './cluster.ts';
import { ENTRY, type Finished, type RunOptions, runKascade, runProgram } from './command.ts';
import type { Servers } from './servers.ts';

export const uniqueName = (prefix: string): string => `${prefix}-${randomBytes(3).toString('hex')}`;

/**
 * An agent under a name of its own, with its services as processes. Stages share their servers, so a set should
 * select only namespaces that came from {@link Stage.namespace}.
 */
export class Stage {
  readonly source: Cluster;
  readonly service: Cluster;
  readonly env: Record<string, string>;
  /** By name: `watcher`, or the name given to {@link start}. */
  readonly replicas = new Map<string, Replica>();
  readonly agent: string;
  readonly agentNamespace: string;

  private constructor(
    readonly servers: Servers,
    env: Record<string, string>,
  ) {
    this.agentNamespace = env.KASCADE_AGENT_NAMESPACE ?? uniqueName('agent');
    this.agent = env.KASCADE_AGENT ?? this.agentNamespace;
    this.source = Cluster.from(servers.source.kubeconfig);
    this.service = Cluster.from(servers.service.kubeconfig);
    this.env = {
      KASCADE_AGENT: this.agent,
      KASCADE_AGENT_NAMESPACE: this.agentNamespace,
      KASCADE_KUBECONFIG: servers.service.agentKubeconfig,
      KASCADE_SOURCE_KUBECONFIG: servers.source.agentKubeconfig,
      KASCADE_NATS_URL: servers.natsUrl,
      KASCADE_LOG_LEVEL: 'debug',
      KASCADE_JOURNAL_MAX_MIB: '64',
      KASCADE_DELETIONS_MAX_MIB: '64',
      ...env,
    };
  }

  /** Starts the given services, all three by default, and waits until they are ready. */
  static async open(
    servers: Servers,
    options: { env?: Record<string, string>; services?: readonly ServiceName[] } = {},
  ): Promise<Stage> {
    const stage = new Stage(servers, options.env ?? {});
    await stage.service.makeNamespace(stage.agentNamespace);
    await Promise.all((options.services ?? serviceNames).map((service) => stage.start(service)));
    return stage;
  }

  async start(service: ServiceName, { name = service as string, env = {} } = {}): Promise<Replica> {
    const dir = join(this.servers.dir, this.agentNamespace);
    const replica = await startReplica({ entry: ENTRY, dir, service, name, env: { ...this.env, ...env } });
    this.replicas.set(name, replica);
    await replica.ready();
    return replica;
  }

  /** Returns the exit code. */
  async stop(name: string, signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null | undefined> {
    const replica = this.replicas.get(name);
    this.replicas.delete(name);
    return replica?.stop(signal);
  }

  async close(): Promise<void> {
    await Promise.all([...this.replicas.keys()].map((name) => this.stop(name, 'SIGKILL')));
  }

  /** Makes a namespace on the source. */
  async namespace(prefix = 'team'): Promise<string> {
    return (await this.source.makeNamespace(uniqueName(prefix))).metadata.name;
  }

  set = (name: string): Target => ({ ...copySetKind, namespace: this.agentNamespace, name });

  /** Returns once the watcher has taken the spec up, unless `wait` is false. */
  async applySet(name: string, spec: Fields, { wait = true } = {}): Promise<void> {
    const { metadata } = await this.service.apply({
      ...copySetKind,
      metadata: { name, namespace: this.agentNamespace },
      spec,
    });
    if (wait)
      await waitFor(
        `the set ${name}`,
        async () => (await this.status(name)).observedGeneration === metadata.generation,
      );
  }

  async status(set: string): Promise<CopySetStatus> {
    return CopySetStatus.parse((await this.service.get(this.set(set)))?.status ?? {});
  }

  /** Makes a SyncRequest, and returns its status once it is no longer running. */
  async request(spec: Fields): Promise<SyncRequestStatus> {
    const request = {
      ...syncRequestKind,
      metadata: { name: uniqueName('request'), namespace: this.agentNamespace },
      spec,
    };
    await this.service.apply(request);
    const { status } = await this.service.until(
      request,
      (it) => it.status && (it.status as Fields).phase !== 'Running',
    );
    return SyncRequestStatus.parse(status);
  }

  /** Waits until a copy is held. */
  held = (copy: Named): Promise<KubeObject> =>
    this.service.until(copy, (it) => it.metadata.annotations?.[markKeys.hold]);

  /** Approves a copy's hold, as an operator would with kubectl. */
  async approve(copy: Named): Promise<void> {
    const { id } = JSON.parse((await this.held(copy)).metadata.annotations?.[markKeys.hold] ?? '');
    await this.service.annotate(copy, { [markKeys.approved]: id });
  }

  /** The sum of a metric's samples whose line has `containing`, in one replica. */
  async metric(replica: string, name: string, containing = ''): Promise<number> {
    const text = await (await fetch(`${this.replicas.get(replica)?.healthUrl}/metrics`)).text();
    const samples = text.split('\n').filter((line) => line.startsWith(`${name}{`) && line.includes(containing));
    return samples.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** Runs a command as this agent's operator. */
  kascade = (args: string[], options: RunOptions = {}): Promise<Finished> =>
    runKascade(args, { ...options, env: { ...this.env, ...options.env } });

  /** With `-o json`. `explain` searches every kind, so it is asked once more if another test's CRD went meanwhile. */
  async kascadeJson(args: string[], options?: RunOptions): Promise<Finished> {
    const run = () => this.kascade([...args, '-o', 'json'], options);
    const first = await run();
    const kindWent = args[0] === 'explain' && first.code === 2 && first.stdout.includes('the server has no kind');
    return kindWent ? run() : first;
  }

  kubectl = (side: 'source' | 'service', args: string[], options?: RunOptions): Promise<Finished> =>
    runProgram(
      this.servers.kubectl,
      ['--kubeconfig', this.servers[side].kubeconfig, '--cache-dir', join(this.servers.dir, 'kubectl'), ...args],
      options,
    );
}
