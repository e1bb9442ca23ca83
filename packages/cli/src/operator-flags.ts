import { type AgentFlags, agentFlags, type ClusterFlags, clusterFlags } from '@kascade/runtime';
import { type OutputFlags, outputFlag } from './output.ts';

export type OperatorFlags = AgentFlags & ClusterFlags & OutputFlags;

/** What every command takes that works on an agent's two APIs. */
export const operatorFlags = () => [outputFlag(), ...agentFlags(), ...clusterFlags()];
