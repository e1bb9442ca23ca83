export {
  installDefinitions,
  prepareServiceCluster,
  type Replica,
  type ServiceName,
  serviceNames,
  startReplica,
} from './agent.ts';
export type { ControlPlane } from './api-server.ts';
export { launchSandbox, neutralEnvironment, stopSandboxIn } from './background/launch.ts';
export { KCP_TENANTS } from './background/plan.ts';
export { shellWord } from './background/shell.ts';
export { supervise } from './background/supervise.ts';
export { consoleAddress, consoleLog, startConsole } from './console.ts';
export { startControlPlane } from './control-plane.ts';
export { ensureServers } from './install/ensure-servers.ts';
export { findOnPath } from './install/find-on-path.ts';
export { findKcp, startKcp } from './kcp.ts';
export { grantExport, type KcpExport, makeExport, makeTenant, type Workspace } from './kcp-export.ts';
export { type Nats, startNats } from './nats.ts';
export { freePort } from './ports.ts';
export { type Process, startProcess } from './process.ts';
export { type Sandbox, startSandbox } from './sandbox.ts';
export { waitFor } from './wait-for.ts';
