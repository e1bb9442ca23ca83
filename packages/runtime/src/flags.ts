import { hostname } from 'node:os';
import { Duration, durationMs } from '@kascade/api';
import { InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';

/** A flag with its environment variable: `--nats-url` is `KASCADE_NATS_URL`. */
export function flag(syntax: string, description: string, schema?: z.ZodType<unknown, string>): Option {
  const option = new Option(syntax, description);
  option.env(`KASCADE_${option.name().toUpperCase().replaceAll('-', '_')}`);
  if (!schema) return option;
  return option.argParser((text) => {
    const parsed = schema.safeParse(text);
    if (!parsed.success) throw new InvalidArgumentError(parsed.error.issues[0]?.message ?? '');
    return parsed.data;
  });
}

export const integer = (min: number, max: number) =>
  z
    .string()
    .transform((text) => (/^\d+$/.test(text) ? Number(text) : -1))
    .refine((value) => value >= min && value <= max, `give a whole number from ${min} to ${max}`);

export const milliseconds = Duration.transform(durationMs);

const name = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/, 'give up to 63 lower-case letters, digits, dashes and dots');

export interface AgentFlags {
  agent: string;
}
export const agentFlags = () => [
  flag('--agent <name>', 'unique among the agents of a source, and of a bus', name).makeOptionMandatory(),
];

export interface ClusterFlags {
  agentNamespace: string;
  kubeconfig?: string;
  context?: string;
  kubeconfigHostOverride?: string;
  kubeconfigCaFileOverride?: string;
  sourceKubeconfig?: string;
  endpointSlice?: string;
}
export const clusterFlags = () => [
  flag('--agent-namespace <name>', "where the agent's sets live, on the service cluster", name).default(
    'kascade-system',
  ),
  flag('--kubeconfig <path>', 'the service cluster (default: KUBECONFIG, in-cluster, ~/.kube/config)'),
  flag('--context <name>', 'the context in that kubeconfig'),
  flag('--source-kubeconfig <path>', 'the source; for kcp, the workspace that holds the APIExport'),
  flag('--endpoint-slice <name>', "kcp's APIExportEndpointSlice: serve every workspace behind its endpoints"),
];

export interface BusFlags {
  natsUrl: string;
  natsCreds?: string;
  natsUser?: string;
  natsPasswordFile?: string;
  natsCa?: string;
  natsCert?: string;
  natsKey?: string;
}
export const busFlags = () => [
  flag('--nats-url <urls>', 'the bus; several servers are separated by commas').default('nats://127.0.0.1:4222'),
  flag('--nats-creds <path>', 'a NATS credentials file'),
  flag('--nats-user <name>', 'a NATS user'),
  flag('--nats-password-file <path>', "a file with that user's password"),
  flag('--nats-ca <path>', 'the CA of the NATS servers; turns TLS on'),
  flag('--nats-cert <path>', 'a client certificate for NATS'),
  flag('--nats-key <path>', "that certificate's key"),
];

export interface RetentionFlags {
  journalMaxAge: number;
  journalMaxMib: number;
  deletionsMaxAge: number;
  deletionsMaxMib: number;
  natsReplicas: number;
}

export interface Address {
  /** Empty for every interface. */
  host: string;
  port: number;
}

export interface ServiceFlags extends AgentFlags, ClusterFlags, BusFlags, RetentionFlags {
  logLevel: string;
  healthHost: string;
  healthPort?: number;
  /** A second place for /metrics. */
  metricsAt?: Address;
  /** Takes each JSON line of the log. Default: standard output. */
  logDestination?: { write(line: string): void };
  replica: string;
  maxInFlight: number;
  deletionBurst: number;
  concurrency: number;
  publishedResourceSelector?: string;
  disabledControllers?: ('apiexport' | 'apiresourceschema' | 'sync')[];
}
export const serviceFlags = () => [
  ...agentFlags(),
  ...clusterFlags(),
  ...busFlags(),
  flag('--log-level <level>', 'how much to log').choices(['debug', 'info', 'warn', 'error']).default('info'),
  flag('--health-host <address>', 'where /healthz, /readyz and /metrics listen').default('127.0.0.1'),
  flag('--health-port <port>', 'their port (default: not served)', integer(1, 65_535)),
  flag('--replica <name>', 'watcher: unique among its replicas').default(`${hostname()}-${process.pid}`, 'HOST-PID'),
  flag('--max-in-flight <count>', 'watcher: Observations that await their Outcome', integer(1, 8192)).default(256),
  flag(
    '--deletion-burst <count>',
    'watcher: deletions in one set within 5 minutes that are a burst',
    integer(1, 2 ** 24),
  ).default(50),
  flag('--concurrency <count>', 'executor: Decisions carried out at once', integer(1, 1024)).default(64),
  flag('--published-resource-selector <selector>', 'publisher: which to serve, by label (default: all)'),
  flag('--journal-max-age <duration>', 'policy: how long every event is kept', milliseconds).default(
    durationMs('7d'),
    '7d',
  ),
  flag('--journal-max-mib <size>', 'policy: and up to what size', integer(1, 2 ** 24)).default(512),
  flag('--deletions-max-age <duration>', 'policy: how long deletion history is kept', milliseconds).default(
    durationMs('90d'),
    '90d',
  ),
  flag('--deletions-max-mib <size>', 'policy: and up to what size', integer(1, 2 ** 24)).default(512),
  flag('--nats-replicas <count>', 'policy: replicas of each stream', integer(1, 5)).default(1),
];
