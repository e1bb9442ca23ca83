import type { Command } from 'commander';
import { command } from '../command.ts';
import { print } from '../output.ts';
import { type TargetFlags, targetFlags } from '../target-flags.ts';
import { nameOf } from '../wording.ts';

export const retainCommand = () =>
  command('retain', {
    description: 'keep copies for good, and have their sources released',
    flags: targetFlags('every held, scheduled or stray copy'),
    examples: ['retain database/orders -n shop', 'retain --set databases --all --workspace root:acme'],
    exitCodes:
      '0 retained; 1 error, or the named object has no copy left to retain; 2 some or all of what was shown is not retained',
  })
    .argument('[kind/name]', 'the source, as kubectl spells it')
    .action(async (name: string | undefined, flags: TargetFlags, self: Command) => {
      const { previewRetain, retain } = await import('@kascade/operations');
      const { renderRetention, retainWords } = await import('../render/retain.ts');
      const { runAction, showAskAct } = await import('../run-action.ts');
      const action = { preview: previewRetain, act: retain, words: retainWords };
      if (name === undefined) return runAction(self, 'copies', action);

      // Keeping one copy loses nothing, so a script need not say --yes.
      const { consent, items } = await showAskAct(self, action, flags.yes || !process.stdin.isTTY);
      for (const item of items) {
        if (item.problem) throw new Error(`${nameOf(item)}: ${item.problem}`);
        print(flags, { consent, ...item }, consent === 'given' ? renderRetention : () => 'Nothing was retained.');
      }
      if (consent !== 'given') process.exitCode = 2;
    });
