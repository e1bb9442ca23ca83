import { command } from '../command.ts';
import { type ObjectFlags, objectFlags } from '../object-flags.ts';
import { operatorFlags } from '../operator/flags.ts';
import type { OperatorFlags } from '../operator/survey.ts';
import { print } from '../output.ts';

export const retainCommand = () =>
  command('retain', {
    description: 'keep a copy for good, and have its source released',
    flags: [...objectFlags(), ...operatorFlags()],
    examples: ['retain database/orders -n shop'],
    exitCodes: '0 retained; 1 error, or there is no copy left to retain',
  })
    .argument('<kind/name>', 'the source, as kubectl spells it')
    .action(async (name: string, flags: OperatorFlags & ObjectFlags) => {
      const { renderRetention, retain } = await import('../operator/retain.ts');
      print(flags, await retain(name, flags), renderRetention);
    });
