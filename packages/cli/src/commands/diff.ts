import { type Command, Option } from 'commander';
import { command } from '../command.ts';
import { givenPlace, type ObjectFlags, objectFlags } from '../object-flags.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print, printable } from '../output.ts';
import { withConnection } from '../with-connection.ts';

/** As with kubectl diff, 1 says that there are differences, so an error has to be more. */
const ERROR = 2;

async function run(
  kindAndName: string | undefined,
  flags: OperatorFlags & ObjectFlags & { set?: string },
  self: Command,
) {
  if (kindAndName !== undefined && flags.set) throw new Error('name one object as KIND/NAME, or pass --set, not both');
  const { diff, resolveObject } = await import('@kascade/operations');
  const { renderDiff } = await import('../render/diff.ts');
  const report = await withConnection(flags, async (connection) =>
    kindAndName === undefined
      ? diff(connection, { set: flags.set, ...givenPlace(self) })
      : diff(connection, { object: await resolveObject({ ...flags, kindAndName }, connection) }),
  );
  for (const warning of report.warnings) console.error(`Warning: ${printable(warning)}`);
  const differs = report.objects.length > 0;
  if (differs || flags.output === 'json') print(flags, report, renderDiff);
  if (differs) process.exitCode = 1;
}

export const diffCommand = () =>
  command('diff', {
    description: 'show how copies differ from their sources, field by field',
    flags: [new Option('--set <name>', 'without KIND/NAME: only this set'), ...objectFlags(), ...operatorFlags()],
    examples: ['diff', 'diff deploy/web -n shop', 'diff --set shop -o json'],
    exitCodes: '0 no difference; 1 differences; 2 error',
  })
    .argument('[kind/name]', 'the source, as kubectl spells it. Default: every object; -n and --workspace narrow that')
    .exitOverride(({ exitCode }) => process.exit(exitCode && ERROR))
    .action((name, flags, self) =>
      run(name, flags, self).catch((error: Error) => {
        console.error(`kascade: ${printable(error.message)}`);
        process.exit(ERROR);
      }),
    );
