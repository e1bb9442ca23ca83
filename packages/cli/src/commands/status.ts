import { Option } from 'commander';
import { command } from '../command.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import { withConnection } from '../with-connection.ts';

export const statusCommand = () =>
  command('status', {
    description: 'show counts, holds, strays, failures, and what each deletion waits for',
    flags: [new Option('--check', 'exit with 2 if something needs attention'), ...operatorFlags()],
    examples: ['status', 'status databases --check', "status -o json | jq '.sets[].holds'"],
    exitCodes:
      '0 shown; 1 error; 2 with --check: no watcher runs, or a set is not ready or has a hold, failure or stray',
  })
    .argument('[set]', 'default: every set')
    .action(async (set: string | undefined, flags: OperatorFlags & { check?: boolean }) => {
      const { status, needsAttention } = await import('@kascade/operations');
      const { renderStatus } = await import('../render/status.ts');
      const report = await withConnection(flags, (connection) => status(connection, { set }));
      print(flags, report, renderStatus);
      if (flags.check && needsAttention(report)) process.exitCode = 2;
    });
