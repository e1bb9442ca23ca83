import { connectSides, type Sides, type Snapshot } from '@kascade/inventory';
import type { AgentFlags, ClusterFlags } from '@kascade/runtime';

/** An agent's two APIs, under the credentials of whoever operates on them. */
export interface Connection extends Sides {
  agent: string;
  agentNamespace: string;
  /** For a caller that watches both APIs itself. Without it, each operation lists what it needs. */
  live?(): Snapshot;
  /** Told what a slow operation is doing. */
  onProgress?(text: string): void;
}

export const connect = (flags: AgentFlags & ClusterFlags): Connection => ({
  ...connectSides(flags),
  agent: flags.agent,
  agentNamespace: flags.agentNamespace,
});
