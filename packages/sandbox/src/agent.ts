import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { customResourceDefinitions } from '@kascade/api';
import type { Client, Manifest } from '@kascade/kube';
import { freePort } from './ports.ts';
import { type Process, startProcess } from './process.ts';
import { waitFor } from './wait-for.ts';

export const serviceNames = ['watcher', 'policy', 'executor'] as const;
/** The publisher is optional, so it runs only where it is named. */
export type ServiceName = (typeof serviceNames)[number] | 'publisher';

/** Applies CRDs, and waits until their kinds are served. */
export async function installDefinitions(client: Client, definitions: Manifest[]): Promise<void> {
  for (const definition of definitions) await client.apply(definition, { fieldManager: 'kascade-sandbox' });
  for (const { spec } of definitions) {
    const { group, names, versions } = spec as { group: string; names: { kind: string }; versions: { name: string }[] };
    await waitFor(`the kind ${names.kind}`, () =>
      client.list({ apiVersion: `${group}/${versions[0]?.name}`, kind: names.kind }),
    );
  }
}

/** What an agent needs on its service cluster: Kascade's kinds and its namespace. */
export async function prepareServiceCluster(service: Client, namespace: string): Promise<void> {
  await installDefinitions(service, customResourceDefinitions());
  await service.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { fieldManager: 'kascade-sandbox' },
  );
}

export interface Replica extends Process {
  service: ServiceName;
  logFile: string;
  /** Where it serves /readyz and /metrics. */
  healthUrl: string;
  ready(): Promise<void>;
}

export interface ReplicaOptions {
  /** The `kascade` script. */
  entry: string;
  /** Logs go to `dir/logs/NAME.log`. */
  dir: string;
  service: ServiceName;
  /** Default: the service's. A watcher that is started again under its name takes its shards back at once. */
  name?: string;
  /** `KASCADE_…` variables. */
  env: Record<string, string>;
}

/** Starts one service as a process of its own. */
export async function startReplica({ entry, dir, service, name = service, env }: ReplicaOptions): Promise<Replica> {
  const port = await freePort();
  mkdirSync(join(dir, 'logs'), { recursive: true });
  const logFile = join(dir, 'logs', `${name}.log`);
  const healthUrl = `http://127.0.0.1:${port}`;
  const process = startProcess({
    name,
    command: globalThis.process.execPath,
    args: [entry, 'run', service],
    env: { KASCADE_REPLICA: name, ...env, KASCADE_HEALTH_HOST: '127.0.0.1', KASCADE_HEALTH_PORT: String(port) },
    logFile,
  });
  const isReady = async () => {
    if (!process.running) return true;
    const reply = await fetch(`${healthUrl}/readyz`);
    const text = await reply.text();
    if (!reply.ok) throw new Error(text.trim());
    return true;
  };
  const ready = async () => {
    await waitFor(`${name} to be ready (see ${logFile})`, isReady, { timeoutMs: 120_000 });
    if (!process.running) throw new Error(`${name} has exited: see ${logFile}`);
  };
  return Object.assign(process, { service, logFile, healthUrl, ready });
}
