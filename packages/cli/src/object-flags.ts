import { flag } from '@kascade/runtime';
import type { Command } from 'commander';

export interface ObjectFlags {
  namespace: string;
  workspace?: string;
}

/** The flags that go with a `KIND/NAME` argument. */
export const objectFlags = () => [
  flag('-n, --namespace <name>', "the object's namespace on the source").default('default'),
  flag('--workspace <path>', 'on kcp: its workspace, by path (root:team-a) or by cluster name'),
];

/** For a command without `KIND/NAME`. The default namespace, and the environment's, go with that argument alone. */
export function givenPlace(command: Command): Partial<ObjectFlags> {
  const given = (name: keyof ObjectFlags) =>
    command.getOptionValueSource(name) === 'cli' ? command.opts<ObjectFlags>()[name] : undefined;
  return { namespace: given('namespace'), workspace: given('workspace') };
}
