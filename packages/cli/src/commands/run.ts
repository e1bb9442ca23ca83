import { runServices, type ServiceFlags, serviceFlags } from '@kascade/runtime';
import { Argument } from 'commander';
import { command } from '../command.ts';
import { embeddedFlag } from '../embedded-flag.ts';
import { loadServices, type ServiceName, SYNC_SERVICES, services } from '../services.ts';

export const runCommand = () =>
  command('run', {
    description: 'run a service until SIGTERM or SIGINT',
    flags: [...serviceFlags(), embeddedFlag('all: start a nats-server of its own, with its store in this directory')],
    examples: [
      'run all --agent eu --source-kubeconfig source.kubeconfig',
      'run all --agent eu --source-kubeconfig source.kubeconfig --embedded-nats ./nats',
      'run policy --agent eu --nats-url nats://nats:4222',
    ],
  })
    .addArgument(new Argument('<service>').choices([...Object.keys(services), 'all']))
    .action(
      async (chosen: ServiceName | 'all', { embeddedNats, ...flags }: ServiceFlags & { embeddedNats?: string }) => {
        if (embeddedNats && chosen !== 'all')
          throw new Error('--embedded-nats is for `run all`: services in separate processes share a bus by --nats-url');
        const loaded = await loadServices(chosen === 'all' ? SYNC_SERVICES : [chosen]);
        if (!embeddedNats) return runServices(loaded, flags);
        const { runOnEmbeddedBus } = await import('@kascade/bus');
        await runOnEmbeddedBus(loaded, flags, embeddedNats);
      },
    );
