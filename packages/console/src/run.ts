import { setMaxListeners } from 'node:events';
import { connect, LiveSnapshot } from '@kascade/operations';
import type { AgentFlags, BusFlags, ClusterFlags } from '@kascade/runtime';
import { callsOf } from './calls/index.ts';
import { type ServeOptions, serve } from './serve.ts';

export type ConsoleOptions = AgentFlags & ClusterFlags & BusFlags & Omit<ServeOptions, 'calls'>;

/** Follows both APIs and serves the pages, until the signal aborts. */
export async function runConsole(options: ConsoleOptions, signal: AbortSignal): Promise<void> {
  setMaxListeners(0, signal);
  const live = new LiveSnapshot(connect(options));
  await serve({ ...options, calls: callsOf({ live, bus: options, readOnly: options.readOnly }) }, signal);
  await live.run(signal);
}
