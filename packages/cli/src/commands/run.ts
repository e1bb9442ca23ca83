import { busFlags, flag, runServices, type ServiceFlags, serviceFlags } from '@kascade/runtime';
import { Argument } from 'commander';
import { command } from '../command.ts';

const services = {
  watcher: () => import('@kascade/watcher'),
  policy: () => import('@kascade/policy'),
  executor: () => import('@kascade/executor'),
};

const embeddedFlag = () =>
  flag('--embedded-nats <dir>', 'all: start a nats-server of its own, with its store in this directory').conflicts(
    busFlags().map((other) => other.attributeName()),
  );

export const runCommand = () =>
  command('run', {
    description: 'run a service until SIGTERM or SIGINT',
    flags: [...serviceFlags(), embeddedFlag()],
    examples: [
      'run all --agent eu --source-kubeconfig source.kubeconfig',
      'run all --agent eu --source-kubeconfig source.kubeconfig --embedded-nats ./nats',
      'run policy --agent eu --nats-url nats://nats:4222',
    ],
  })
    .addArgument(new Argument('<service>').choices([...Object.keys(services), 'all']))
    .action(async (chosen: string, { embeddedNats, ...flags }: ServiceFlags & { embeddedNats?: string }) => {
      if (embeddedNats && chosen !== 'all')
        throw new Error('--embedded-nats is for `run all`: services in separate processes share a bus by --nats-url');
      const wanted = Object.entries(services).filter(([name]) => chosen === name || chosen === 'all');
      const loaded = await Promise.all(wanted.map(async ([name, load]) => [name, (await load()).run] as const));
      if (!embeddedNats) return runServices(Object.fromEntries(loaded), flags);
      const { runOnEmbeddedBus } = await import('@kascade/bus');
      await runOnEmbeddedBus(Object.fromEntries(loaded), flags, embeddedNats);
    });
