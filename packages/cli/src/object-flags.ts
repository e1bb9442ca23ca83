import { Option } from 'commander';

export interface ObjectFlags {
  namespace: string;
  workspace?: string;
}

/** The flags that go with a `KIND/NAME` argument. They have no variable: what a command acts on stands in its line. */
export const objectFlags = () => [
  new Option('-n, --namespace <name>', "the object's namespace on the source").default('default'),
  new Option('--workspace <path>', 'on kcp: its workspace, by path (root:team-a) or by cluster name'),
];
