import { flag } from '@kascade/runtime';

export interface ObjectFlags {
  namespace: string;
  workspace?: string;
}

/** The flags that go with a `KIND/NAME` argument. */
export const objectFlags = () => [
  flag('-n, --namespace <name>', "the object's namespace on the source").default('default'),
  flag('--workspace <path>', 'on kcp: its workspace, by path (root:team-a) or by cluster name'),
];
