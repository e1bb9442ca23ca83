import { agentFlags, clusterFlags } from '@kascade/runtime';
import { outputFlag } from '../output.ts';

/** What every command takes that works on an agent's two APIs. */
export const operatorFlags = () => [outputFlag(), ...agentFlags(), ...clusterFlags()];
