import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '@kascade/kube';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { Cluster } from './cluster.ts';
import type { Servers } from './servers.ts';

const RBAC = 'rbac.authorization.k8s.io';
const read = ['get', 'list', 'watch'];
const write = [...read, 'create', 'update', 'patch', 'delete'];

/** What api-syncagent runs with: its own rights, and those that a provider grants on the published and related kinds. */
const rulesFor = (groups: string[]) => [
  { apiGroups: [''], resources: ['namespaces'], verbs: [...read, 'create'] },
  { apiGroups: [''], resources: ['events'], verbs: ['create', 'patch'] },
  { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs: read },
  { apiGroups: ['syncagent.kcp.io'], resources: ['publishedresources'], verbs: read },
  { apiGroups: ['syncagent.kcp.io'], resources: ['publishedresources/status'], verbs: ['get', 'update', 'patch'] },
  { apiGroups: [''], resources: ['secrets'], verbs: write },
  { apiGroups: groups, resources: ['*'], verbs: write },
];

/** Makes the namespace, and in it an account with api-syncagent's rights and the example's. Returns its kubeconfig. */
export async function syncagentAccount(servers: Servers, namespace: string, groups = ['example.com']): Promise<string> {
  const service = Cluster.from(servers.service.kubeconfig);
  const account = { name: 'api-syncagent', namespace };
  const example = readFileSync(new URL('../../../examples/syncagent/rbac.yaml', import.meta.url), 'utf8');
  const manifests: Manifest[] = [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: namespace }, rules: rulesFor(groups) },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: namespace },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: namespace },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    },
    ...parseAllDocuments(example.replaceAll('kcp-system', namespace)).map((document) => document.toJS()),
  ];
  await service.makeNamespace(namespace);
  for (const manifest of manifests) await service.apply(manifest);

  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account.name}/token`;
  const reply = (await service.client.request('POST', path, { body: { spec: {} } })) as { status: { token: string } };
  const config = parse(readFileSync(servers.service.kubeconfig, 'utf8'));
  config.users[0].user = { token: reply.status.token };
  const file = join(servers.dir, `${namespace}.kubeconfig`);
  writeFileSync(file, stringify(config), { mode: 0o600 });
  return file;
}
