import { command } from '../command.ts';
import { type ObjectFlags, objectFlags } from '../object-flags.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import { withConnection } from '../with-connection.ts';

export const explainCommand = () =>
  command('explain', {
    description: 'show what deleting a source would do now, and why',
    flags: [...objectFlags(), ...operatorFlags()],
    examples: ['explain job/backup -n team-a', 'explain database/orders -n shop --workspace root:acme -o json'],
    exitCodes: '0 explained; 1 error; 2 explained, but some kinds could not be searched for dependents',
  })
    .argument('<kind/name>', 'the source, as kubectl spells it')
    .action(async (name: string, flags: OperatorFlags & ObjectFlags) => {
      const { explain, resolveObject } = await import('@kascade/operations');
      const { renderExplanation } = await import('../render/explain.ts');
      const explanation = await withConnection(flags, async (connection) =>
        explain(connection, await resolveObject({ ...flags, kindAndName: name }, connection)),
      );
      print(flags, explanation, renderExplanation);
      if (explanation.unlisted.length > 0) process.exitCode = 2;
    });
