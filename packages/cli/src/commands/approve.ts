import { type Command, Option } from 'commander';
import { command } from '../command.ts';
import { askConsent } from '../consent.ts';
import { type ObjectFlags, objectFlags } from '../object-flags.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import { withConnection } from '../with-connection.ts';

type ApproveFlags = OperatorFlags & ObjectFlags & { set?: string; all?: boolean; yes?: boolean };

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
      const { approve, previewApprove, resolveObject, surveyTarget } = await import('@kascade/operations');
      const { approvalQuestion, renderApproval } = await import('../render/approve.ts');
      const { holdTable } = await import('../render/holds.ts');
      const shown = await withConnection(flags, async (connection) => {
        const objects = name && [await resolveObject({ ...flags, kindAndName: name }, connection)];
        return surveyTarget(connection, objects ? { objects } : { set: flags.set ?? '' }, previewApprove);
      });
      if (shown.length === 0) return print(flags, { consent: 'not-asked' as const, holds: shown }, renderApproval);
      const consent = await askConsent(flags, holdTable(shown), approvalQuestion(shown));
      const holds = consent === 'given' ? await withConnection(flags, (it) => approve(it, shown)) : shown;
      print(flags, { consent, holds }, renderApproval);
      if (consent !== 'given' || holds.some((it) => 'problem' in it)) process.exitCode = 2;
    });
