import { Option } from 'commander';
import { command } from '../command.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import type { StatusOptions } from '../render/status.ts';
import { withConnection } from '../with-connection.ts';

export const statusCommand = () =>
  command('status', {
    description: 'show counts, holds, strays, failures, and what each deletion waits for',
    flags: [
      new Option('--check', 'exit with 2 if something needs attention'),
      new Option('-n, --namespace <name>', 'only sources in this namespace'),
      new Option('--workspace <path>', 'on kcp: only sources in this workspace, by path or cluster name'),
      new Option('--retained', 'list the retained copies too'),
      new Option('--scheduled', 'list every scheduled copy, and not only the next few'),
      ...operatorFlags(),
    ],
    examples: ['status', 'status databases --check', "status -o json | jq '.sets[].holds'"],
    exitCodes: '0 shown; 1 error; 2 with --check: no watcher runs, or a set needs attention',
  })
    .argument('[set]', 'default: every set')
    .action(async (set: string | undefined, flags: OperatorFlags & StatusOptions & { check?: boolean }) => {
      const { status, needsAttention } = await import('@kascade/operations');
      const { renderStatus } = await import('../render/status.ts');
      const { namespace, workspace } = flags;
      const report = await withConnection(flags, (connection) => status(connection, { set, namespace, workspace }));
      print(flags, report, () => renderStatus(report, flags));
      if (flags.check && needsAttention(report)) process.exitCode = 2;
    });
