import { resolve } from 'node:path';
import { flag } from '@kascade/runtime';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { command } from '../command.ts';
import { type OutputFlags, outputFlag, print } from '../output.ts';

interface Flags extends OutputFlags {
  dir: string;
}

const dirFlag = () =>
  flag(
    '--dir <path>',
    'where its data, logs and kubeconfigs live',
    z
      .string()
      .min(1, 'give a directory')
      .transform((path) => resolve(path)),
  ).makeOptionMandatory();

const up = () =>
  command('up', {
    description: 'start a source, a service cluster, NATS and the services, in the background',
    flags: [
      dirFlag(),
      new Option('--no-services', 'leave the watcher, the policy service and the executor out'),
      new Option('--kcp', 'make the source a kcp with two tenants; needs kcp on PATH or in KCP_BIN').default(false),
      outputFlag(),
    ],
    examples: ['sandbox up --dir /tmp/play && . /tmp/play/env', 'sandbox up --dir /tmp/play --no-services'],
  }).action(async (flags: Flags & { services: boolean; kcp: boolean }) => {
    const { launchSandbox } = await import('@kascade/sandbox');
    const { sandboxGuide } = await import('../sandbox-guide.ts');
    const { dir, services, kcp } = flags;
    const sandbox = launchSandbox({ dir, services, kcp, entry: `${process.argv[1]}` });
    const { already } = await sandbox.ready(console.error);
    await sandbox.keep();
    print(flags, { dir, services, kcp, already }, sandboxGuide);
  });

const down = () =>
  command('down', {
    description: 'stop a sandbox; its data stays for the next "up"',
    flags: [dirFlag(), outputFlag()],
    examples: ['sandbox down --dir /tmp/play'],
  }).action(async (flags: Flags) => {
    const { stopSandboxIn } = await import('@kascade/sandbox');
    print(flags, { dir: flags.dir, stopped: await stopSandboxIn(flags.dir) }, ({ dir, stopped }) =>
      stopped ? `Stopped the sandbox in ${dir}.` : `No sandbox is running in ${dir}.`,
    );
  });

/** What `up` starts as a detached process. */
const supervise = () =>
  new Command('supervise').argument('<plan>').action(async (plan: string) => {
    await (await import('@kascade/sandbox')).supervise(JSON.parse(plan));
  });

export const sandboxCommand = () =>
  command('sandbox', {
    description: 'run real local servers to try Kascade on',
    examples: ['sandbox up --dir /tmp/play', 'sandbox down --dir /tmp/play'],
  })
    .addCommand(up())
    .addCommand(down())
    .addCommand(supervise(), { hidden: true });
