import type { Spec } from './schema.ts';

/** The spellings of api-syncagent's default, which is the set's `naming`. */
const DEFAULT = {
  namespace: ['', '{{.ClusterName}}', '$remoteClusterName'],
  name: ['', '{{.Object.metadata.namespace|sha3short}}-{{.Object.metadata.name|sha3short}}'],
};

/** A pattern, less the white space in its actions. */
const compact = (pattern = '') => pattern.replace(/\{\{.*?\}\}/gs, (action) => action.replace(/\s/g, ''));

/** The entry's `naming`: whatever differs from the default. */
export function namingOf({ naming }: Spec) {
  const unlessDefault = (part: keyof typeof DEFAULT) =>
    DEFAULT[part].includes(compact(naming?.[part])) ? undefined : naming?.[part];
  const [namespace, name] = [unlessDefault('namespace'), unlessDefault('name')];
  return namespace || name ? { namespace, name } : undefined;
}
