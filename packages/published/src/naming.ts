import type { Spec } from './schema.ts';

/** The spellings of the namings that a set has a word for. An empty pattern is api-syncagent's default. */
const DEFAULT = {
  namespace: ['', '{{.ClusterName}}', '$remoteClusterName'],
  name: ['', '{{.Object.metadata.namespace|sha3short}}-{{.Object.metadata.name|sha3short}}'],
};
const SAME = {
  namespace: ['{{.Object.metadata.namespace}}', '$remoteNamespace'],
  name: ['{{.Object.metadata.name}}', '$remoteName'],
};

/** A pattern, less the white space in its actions. */
const compact = (pattern = '') => pattern.replace(/\{\{.*?\}\}/gs, (action) => action.replace(/\s/g, ''));

/** The set's `naming`, and the entry's for whatever differs from that. */
export function namingOf({ naming }: Spec) {
  const spells = (spellings: typeof DEFAULT, part: 'namespace' | 'name') =>
    spellings[part].includes(compact(naming?.[part]));
  if (spells(SAME, 'namespace') && spells(SAME, 'name')) return { ofSet: 'same' };
  const namespace = spells(DEFAULT, 'namespace') ? undefined : naming?.namespace;
  const name = spells(DEFAULT, 'name') ? undefined : naming?.name;
  return { ofSet: 'api-syncagent', ofEntry: namespace || name ? { namespace, name } : undefined };
}
