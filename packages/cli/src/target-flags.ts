import type { Connection, Target } from '@kascade/operations';
import { type Command, Option } from 'commander';
import { givenPlace, type ObjectFlags, objectFlags } from './object-flags.ts';
import { type OperatorFlags, operatorFlags } from './operator-flags.ts';

export interface TargetFlags extends OperatorFlags, ObjectFlags {
  set?: string;
  all?: boolean;
  kind?: string;
  yes?: boolean;
}

/** The flags of the commands that act on `KIND/NAME`, or on `what` of a set. */
export const targetFlags = (what: string) => [
  new Option('--set <name>', 'with --all: the set'),
  new Option('--all', `${what} of that set; -n, --workspace and --kind narrow it`),
  new Option('--kind <kind>', 'with --all: only objects of this kind'),
  new Option('-y, --yes', 'do not ask'),
  ...objectFlags(),
  ...operatorFlags(),
];

/** What the argument and the flags of such a command name. */
export async function targetOf(command: Command, connection: Connection): Promise<Target> {
  const [kindAndName] = command.args;
  const flags = command.opts<TargetFlags>();
  const { set, all, kind } = flags;
  if (kindAndName === undefined && set && all) return { set, kind, ...givenPlace(command) };
  if (kindAndName === undefined || (set ?? all ?? kind) !== undefined)
    throw new Error('name one object as KIND/NAME, or pass --set SET --all');
  const { resolveObject } = await import('@kascade/operations');
  return { objects: [await resolveObject({ ...flags, kindAndName }, connection)] };
}
