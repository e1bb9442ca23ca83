import { type Address, agentFlags, clusterFlags, type ServiceFlags, serviceFlags } from '@kascade/runtime';
import { InvalidArgumentError, Option } from 'commander';

const CONTROLLERS = ['apiexport', 'apiresourceschema', 'sync'] as const;
type Controller = (typeof CONTROLLERS)[number];

export interface SyncagentFlags extends Omit<ServiceFlags, 'agent' | 'agentNamespace' | 'logLevel' | 'healthHost'> {
  apiexportendpointsliceRef: string;
  kcpKubeconfig: string;
  namespace: string;
  agentName?: string;
  enableLeaderElection?: boolean;
  metricsAddress: Address | false;
  healthAddress?: Address | false;
  logFormat: 'json' | 'console';
  logDebug?: boolean;
}

/** As in Go: the flag alone is true, and a value may follow `=`. */
function parseBoolean(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw new InvalidArgumentError('give true or false');
}

function parseAddress(text: string): Address | false {
  if (text === '0' || text === '') return false;
  const [, bracketed, plain, digits] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  const port = Number(digits);
  if (!(port >= 1 && port <= 65_535)) throw new InvalidArgumentError('give HOST:PORT or :PORT, or 0 for off');
  return { host: bracketed ?? plain ?? '', port };
}

function parseControllers(text: string, earlier: Controller[] = []): Controller[] {
  const named = text.split(',').filter(Boolean);
  const known = named.flatMap((name) => CONTROLLERS.find((controller) => controller === name) ?? []);
  if (known.length < named.length) throw new InvalidArgumentError(`give any of ${CONTROLLERS.join(', ')}`);
  return [...earlier, ...known];
}

function parseLogFormat(text: string): string {
  if (!/^(json|console)$/i.test(text)) throw new InvalidArgumentError('give JSON or Console');
  return text.toLowerCase();
}

/** Checks a name as the flag of `kascade run` for it does. */
const parseLike = (flags: Option[], name: string) => (text: string) =>
  flags.find((flag) => flag.name() === name)?.parseArg?.(text, '') ?? text;
const parseAgent = parseLike(agentFlags(), 'agent');

const peerFlags = () => [
  new Option('--apiexportendpointslice-ref <name>', 'the APIExportEndpointSlice to serve').makeOptionMandatory(),
  new Option('--kcp-kubeconfig <path>', "the slice's workspace").makeOptionMandatory(),
  new Option('--namespace <name>', 'for the sets and Leases, on the service cluster. Agents may share it')
    .argParser(parseLike(clusterFlags(), 'agent-namespace'))
    .makeOptionMandatory(),
  new Option('--agent-name <name>', 'never change it (default: SLICE-syncagent)').argParser(
    (text) => text && parseAgent(text),
  ),
  new Option('--kubeconfig <path>', 'the service cluster (default: KUBECONFIG, in-cluster, ~/.kube/config)'),
  new Option('--kubeconfig-host-override <url>', 'replaces the server in that kubeconfig'),
  new Option('--kubeconfig-ca-file-override <path>', 'replaces the CA in that kubeconfig'),
  new Option('--enable-leader-election [bool]', 'stand by until the Lease syncagent.AGENT is free').argParser(
    parseBoolean,
  ),
  new Option('--published-resource-selector <selector>', 'only the PublishedResources with these labels'),
  new Option('--disabled-controllers <names>', `any of ${CONTROLLERS.join(', ')}`).argParser(parseControllers),
  new Option('--metrics-address <address>', 'where /metrics listens; 0 is off')
    .argParser(parseAddress)
    .default(parseAddress('127.0.0.1:8085'), '127.0.0.1:8085'),
  new Option('--health-address <address>', 'where /healthz and /readyz listen (default: off)').argParser(parseAddress),
  new Option('--log-format <format>', 'JSON or Console').argParser(parseLogFormat).default('json', 'JSON'),
  new Option('--log-debug [bool]', 'log more').argParser(parseBoolean),
];

/** The flags of `kascade run` that one of api-syncagent's stands for. */
const REPLACED = [
  ...[...agentFlags(), ...clusterFlags()].map((flag) => flag.name()),
  ...['log-level', 'health-host', 'health-port', 'published-resource-selector', 'disabled-controllers'],
];

/** api-syncagent's flags, then those of the bus and the services' limits. */
export const syncagentFlags = (): Option[] => [
  ...peerFlags(),
  ...serviceFlags().filter((flag) => !REPLACED.includes(flag.name())),
];

/** api-syncagent's chart passes flags and no command, so that only its image has to change. */
export function withImpliedCommand(args: string[]): string[] {
  const namesSlice = args.some((arg) => /^--apiexportendpointslice-ref(=|$)/.test(arg));
  return namesSlice && args[0]?.startsWith('-') ? ['syncagent', ...args] : args;
}

function defaultAgentName(slice: string): string {
  const name = `${slice}-syncagent`;
  try {
    return parseAgent(name);
  } catch (error) {
    throw new Error(`${name} cannot be the agent's name: ${(error as Error).message}. Pass --agent-name`);
  }
}

export function serviceFlagsOf(flags: SyncagentFlags): ServiceFlags {
  const health = flags.healthAddress || undefined;
  return {
    ...flags,
    agent: flags.agentName || defaultAgentName(flags.apiexportendpointsliceRef),
    agentNamespace: flags.namespace,
    sourceKubeconfig: flags.kcpKubeconfig,
    endpointSlice: flags.apiexportendpointsliceRef,
    logLevel: flags.logDebug ? 'debug' : 'info',
    healthHost: health?.host ?? '',
    healthPort: health?.port,
    metricsAt: flags.metricsAddress || undefined,
  };
}
