import type { Command } from 'commander';
import { command } from '../command.ts';
import { embeddedFlag } from '../embedded-flag.ts';
import { type SyncagentFlags, syncagentFlags } from '../syncagent/flags.ts';
import { keepHeapSmall } from '../syncagent/small-heap.ts';

export const syncagentCommand = () =>
  command('syncagent', {
    description: 'stand in for api-syncagent: take its flags, and run every service in one process',
    flags: [...syncagentFlags(), embeddedFlag('the store of its own nats-server (default: a temporary directory)')],
    examples: [
      'syncagent --apiexportendpointslice-ref databases --kcp-kubeconfig kcp.kubeconfig --namespace kcp-system',
    ],
  }).action(async ({ embeddedNats, ...flags }: SyncagentFlags & { embeddedNats?: string }, parsed: Command) => {
    // Before loading the services grows the heap.
    keepHeapSmall();
    const { startSyncagent } = await import('../syncagent/start.ts');
    const named = parsed.getOptionValueSource('natsUrl') !== 'default';
    await startSyncagent(flags, named ? { named } : { named, directory: embeddedNats });
  });
