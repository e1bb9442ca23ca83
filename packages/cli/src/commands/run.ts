import { runServices, type ServiceFlags, serviceFlags } from '@kascade/runtime';
import { Argument } from 'commander';
import { command } from '../command.ts';

const services = {
  watcher: () => import('@kascade/watcher'),
  policy: () => import('@kascade/policy'),
  executor: () => import('@kascade/executor'),
};

export const runCommand = () =>
  command('run', {
    description: 'run a service until SIGTERM or SIGINT',
    flags: serviceFlags(),
    examples: [
      'run all --agent eu --source-kubeconfig source.kubeconfig',
      'run policy --agent eu --nats-url nats://nats:4222',
    ],
  })
    .addArgument(new Argument('<service>').choices([...Object.keys(services), 'all']))
    .action(async (chosen: string, flags: ServiceFlags) => {
      const wanted = Object.entries(services).filter(([name]) => chosen === name || chosen === 'all');
      const loaded = await Promise.all(wanted.map(async ([name, load]) => [name, (await load()).run] as const));
      await runServices(Object.fromEntries(loaded), flags);
    });
