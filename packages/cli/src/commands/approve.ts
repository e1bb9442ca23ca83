import { type Command, Option } from 'commander';
import { command } from '../command.ts';
import { objectFlags } from '../object-flags.ts';
import type { ApproveFlags } from '../operator/approve.ts';
import { operatorFlags } from '../operator/flags.ts';
import { print } from '../output.ts';

export const approveCommand = () =>
  command('approve', {
    description: 'show what is held, ask, and approve what was shown',
    flags: [
      new Option('--set <name>', 'with --all: the set'),
      new Option('--all', 'every hold of that set'),
      new Option('-y, --yes', 'do not ask'),
      ...objectFlags(),
      ...operatorFlags(),
    ],
    examples: [
      'approve database/orders -n shop',
      'approve --set databases --all',
      'approve job/backup -n team-a --yes',
    ],
    exitCodes:
      '0 all that was shown is approved; 1 error, or the object is not held; 2 some or all of it is not approved',
  })
    .argument('[kind/name]', 'the source, as kubectl spells it')
    .action(async (name: string | undefined, flags: ApproveFlags, self: Command) => {
      if (name === undefined ? !(flags.set && flags.all) : flags.set || flags.all)
        throw new Error('name one object as KIND/NAME, or pass --set SET --all');
      // Whoever passes these with --all expects them to narrow it.
      if (flags.all && ['namespace', 'workspace'].some((it) => self.getOptionValueSource(it) === 'cli'))
        throw new Error('--all approves the holds of every namespace and workspace: leave out -n and --workspace');
      const { approve, isAllApproved, renderApproval } = await import('../operator/approve.ts');
      const report = await approve(name, flags);
      print(flags, report, renderApproval);
      if (!isAllApproved(report)) process.exitCode = 2;
    });
