import type { Command } from 'commander';
import { command } from '../command.ts';
import { targetFlags } from '../target-flags.ts';

export const approveCommand = () =>
  command('approve', {
    description: 'show what is held, ask, and approve what was shown',
    flags: targetFlags('every hold'),
    examples: [
      'approve database/orders -n shop',
      'approve --set databases --all -n shop',
      'approve job/backup -n team-a --yes',
    ],
    exitCodes:
      '0 all that was shown is approved; 1 error, or the object is not held; 2 some or all of it is not approved',
  })
    .argument('[kind/name]', 'the source, as kubectl spells it')
    .action(async (_name, _flags, self: Command) => {
      const { approve, previewApprove } = await import('@kascade/operations');
      const { approveWords } = await import('../render/approve.ts');
      const { runAction } = await import('../run-action.ts');
      await runAction(self, 'holds', { preview: previewApprove, act: approve, words: approveWords });
    });
