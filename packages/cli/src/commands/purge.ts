import type { Command } from 'commander';
import { command } from '../command.ts';
import { targetFlags } from '../target-flags.ts';

export const purgeCommand = () =>
  command('purge', {
    description: 'end the grace period of scheduled copies, so that they are deleted now',
    flags: targetFlags('every scheduled copy'),
    examples: ['purge database/orders -n shop', 'purge --set databases --all -n shop'],
    exitCodes:
      '0 all that was shown is purged; 1 error, or the object is not scheduled; 2 some or all of it is not purged',
  })
    .argument('[kind/name]', 'the source, as kubectl spells it')
    .action(async (_name, _flags, self: Command) => {
      const { previewPurge, purge } = await import('@kascade/operations');
      const { purgeWords } = await import('../render/purge.ts');
      const { runAction } = await import('../run-action.ts');
      await runAction(self, 'copies', { preview: previewPurge, act: purge, words: purgeWords });
    });
