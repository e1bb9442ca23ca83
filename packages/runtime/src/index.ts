export type { Logger } from 'pino';
export { Counter, Gauge, Histogram, Registry } from 'prom-client';
export {
  type Address,
  type AgentFlags,
  agentFlags,
  type BusFlags,
  busFlags,
  type ClusterFlags,
  clusterFlags,
  flag,
  integer,
  milliseconds,
  type RetentionFlags,
  type ServiceFlags,
  serviceFlags,
} from './flags.ts';
export { runServices, type Service, type ServiceContext } from './service.ts';
export { pause, repeat } from './waiting.ts';
