export { agentDeletes, agentWrites, readAudit } from './audit.ts';
export { Cluster, targetOf } from './cluster.ts';
export { ENTRY, runKascade, runProgram } from './command.ts';
export * from './manifests.ts';
export { startProxy } from './proxy.ts';
export { equip, type Servers, sideOf } from './servers.ts';
export { Stage, uniqueName } from './stage.ts';
export { Tenant, withOptions } from './tenant.ts';
