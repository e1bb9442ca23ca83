import { flag, milliseconds } from '@kascade/runtime';
import type { Command } from 'commander';
import { command } from '../command.ts';
import { targetFlags } from '../target-flags.ts';

export const restoreCommand = () =>
  command('restore', {
    description: 'undo a deletion: make sources again from their copies, which stay as they are',
    flags: [
      flag('--timeout <duration>', 'how long to wait for old sources and namespaces to go', milliseconds).default(
        120_000,
        '2m',
      ),
      ...targetFlags('every copy that has lost its source'),
    ],
    examples: ['restore database/orders -n shop', 'restore --set databases --all -n shop'],
    exitCodes:
      '0 all that was shown is restored; 1 error, or the object cannot be restored; 2 some or all of it is not restored',
  })
    .argument('[kind/name]', 'the source, as kubectl spells it')
    .action(async (_name, { timeout }: { timeout: number }, self: Command) => {
      const { previewRestore, restore } = await import('@kascade/operations');
      const { restoreWords } = await import('../render/restore.ts');
      const { runAction } = await import('../run-action.ts');
      await runAction(self, 'copies', {
        preview: previewRestore,
        act: (connection, shown) => restore(connection, shown, { patienceMs: timeout }),
        words: restoreWords,
      });
    });
