import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { KubeObject } from '@kascade/kube';
import { type ControlPlane, freePort, type Process, startProcess, waitFor } from '@kascade/sandbox';
import type { Cluster } from './cluster.ts';
import { ENTRY } from './command.ts';
import { secretKind } from './manifests.ts';

interface Container {
  command?: string[];
  args?: string[];
  env: { name: string; value?: string }[];
  ports: { name: string; containerPort: number }[];
  volumeMounts: { name: string; mountPath: string }[];
  readinessProbe: { httpGet: { path: string; port: string } };
}

interface PodSpec {
  serviceAccountName?: string;
  automountServiceAccountToken?: boolean;
  containers: [Container];
  volumes: { name: string; secret?: { secretName: string; items?: { key: string; path: string }[] } }[];
}

const specOf = (pod: KubeObject) => pod.spec as PodSpec;

function writeAtOnce(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

/** A kubeconfig that reads its token from the file `token` beside it. */
export const tokenFileKubeconfig = ({ url, tls }: Pick<ControlPlane, 'url' | 'tls'>): string =>
  JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'it', cluster: { server: url, 'certificate-authority': tls.certFile } }],
    users: [{ name: 'it', user: { tokenFile: 'token' } }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
    'current-context': 'it',
  });

export interface KubeletOptions {
  dir: string;
  cluster: Cluster;
  server: Pick<ControlPlane, 'url' | 'tls'>;
  /** The directory of `nats-server`. */
  bin: string;
  tokenOf(serviceAccount: string): Promise<string>;
}

/**
 * Runs a cluster's Pods as processes, with their own command, environment, Secrets and ServiceAccount. It changes
 * only paths, which move under a directory for each Pod, and addresses, which move to loopback ports.
 */
export class Kubelet {
  readonly processes = new Map<string, Process>();
  /** The names of Pods whose process has ended by itself, and was started again. */
  readonly restarted = new Set<string>();
  readonly #ports = new Map<string, number>();
  #stopped = false;

  constructor(
    readonly pods: KubeObject[],
    private readonly options: KubeletOptions,
  ) {}

  async start(): Promise<void> {
    for (const pod of this.pods) {
      for (const { containerPort } of specOf(pod).containers[0].ports)
        this.#ports.set(`${pod.metadata.name}:${containerPort}`, await freePort());
    }
    await this.syncVolumes();
    for (const pod of this.pods) this.#run(pod);
    await this.ready();
  }

  /** Waits until the readiness probe of every running Pod passes. */
  async ready(): Promise<void> {
    for (const pod of this.pods) {
      const { ports, readinessProbe } = specOf(pod).containers[0];
      const { path, port } = readinessProbe.httpGet;
      const address = this.address(pod.metadata.name, ports.find(({ name }) => name === port)?.containerPort);
      const passes = async () => {
        const reply = await fetch(`http://${address}${path}`);
        if (!reply.ok) throw new Error(await reply.text());
        return true;
      };
      await waitFor(`${pod.metadata.name} to be ready`, passes, { timeoutMs: 90_000 });
    }
  }

  address = (pod: string, port: number | undefined): string => `127.0.0.1:${this.#ports.get(`${pod}:${port}`)}`;

  /** Brings mounted Secrets and tokens up to date, under the running processes. */
  async syncVolumes(): Promise<void> {
    const { cluster, server, tokenOf } = this.options;
    for (const pod of this.pods) {
      const { containers, volumes, automountServiceAccountToken, serviceAccountName = 'default' } = specOf(pod);
      for (const { name, mountPath } of containers[0].volumeMounts) {
        const secret = volumes.find((volume) => volume.name === name)?.secret;
        if (!secret) continue;
        const found = await cluster.until({
          ...secretKind,
          namespace: pod.metadata.namespace,
          name: secret.secretName,
        });
        const data = found.data as Record<string, string>;
        for (const { key, path } of secret.items ?? Object.keys(data).map((key) => ({ key, path: key })))
          writeAtOnce(this.#path(pod, mountPath, path), this.#localize(pod, atob(data[key] ?? '')));
      }
      if (automountServiceAccountToken === false) continue;
      writeAtOnce(this.#path(pod, 'account/token'), await tokenOf(serviceAccountName));
      writeAtOnce(this.#path(pod, 'account/kubeconfig'), tokenFileKubeconfig(server));
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.processes.values()].map((process) => process.stop('SIGKILL')));
  }

  #run(pod: KubeObject): void {
    const { name } = pod.metadata;
    const { command = [process.execPath, ENTRY], args = [], env } = specOf(pod).containers[0];
    // Kubernetes reads $$ as an escaped $.
    const [program = '', ...rest] = [...command, ...args].map((word) =>
      this.#localize(pod, word.split('$$').join('$')),
    );
    // The chart's only variable without a value is the Pod's name.
    const variables = env.map(({ name: key, value = name }) => [
      key,
      String(this.#ports.get(`${name}:${value}`) ?? this.#localize(pod, value)),
    ]);
    const started = startProcess({
      name,
      command: program,
      args: rest,
      env: {
        ...Object.fromEntries(variables),
        KUBECONFIG: this.#path(pod, 'account/kubeconfig'),
        PATH: `${this.options.bin}:${process.env.PATH}`,
      },
      logFile: join(this.options.dir, 'logs', `${name}.log`),
    });
    this.processes.set(name, started);
    void started.exited.then((code) => {
      if (code === null || this.#stopped) return;
      this.restarted.add(name);
      this.#run(pod);
    });
  }

  #path = (pod: KubeObject, ...parts: string[]): string => join(this.options.dir, pod.metadata.name, ...parts);

  #localize(pod: KubeObject, text: string): string {
    return specOf(pod)
      .containers[0].volumeMounts.reduce(
        (result, { mountPath }) => result.replaceAll(mountPath, this.#path(pod, mountPath)),
        text,
      )
      .replace(/([\w-]+)\.[\w.-]+\.svc:(\d+)/g, (_, host, port) => this.address(host, Number(port)))
      .replace(/0\.0\.0\.0:(\d+)/g, (_, port) => this.address(pod.metadata.name, Number(port)))
      .replaceAll('0.0.0.0', '127.0.0.1');
  }
}
