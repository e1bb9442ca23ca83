import { command } from '../command.ts';
import { type ObjectFlags, objectFlags } from '../object-flags.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import { withConnection } from '../with-connection.ts';

export const retainCommand = () =>
  command('retain', {
    description: 'keep a copy for good, and have its source released',
    flags: [...objectFlags(), ...operatorFlags()],
    examples: ['retain database/orders -n shop'],
    exitCodes: '0 retained; 1 error, or there is no copy left to retain',
  })
    .argument('<kind/name>', 'the source, as kubectl spells it')
    .action(async (name: string, flags: OperatorFlags & ObjectFlags) => {
      const { previewRetain, resolveObject, retain, surveyTarget } = await import('@kascade/operations');
      const { renderRetention } = await import('../render/retain.ts');
      const results = await withConnection(flags, async (connection) => {
        const objects = [await resolveObject({ ...flags, kindAndName: name }, connection)];
        return retain(connection, await surveyTarget(connection, { objects }, previewRetain));
      });
      for (const result of results) {
        if (result.problem) throw new Error(result.problem);
        print(flags, result, renderRetention);
      }
    });
