import type { Conversion, Remark } from './conversion.ts';
import { PublishedResource, type Related, type Selector } from './published-resource-schema.ts';

type Spec = PublishedResource['spec'];
/** Records that the field at a path under `spec` cannot be expressed. */
type Refuse = (path: PropertyKey[], why: string) => undefined;

const NAMESPACE_NAME = 'kubernetes.io/metadata.name';
const relatedKinds = new Map([
  ['secrets', 'Secret'],
  ['configmaps', 'ConfigMap'],
]);

/** The spellings of each naming that Kascade has. An empty template is api-syncagent's default. */
const namings = {
  'api-syncagent': {
    namespace: ['', '{{.ClusterName}}', '$remoteClusterName'],
    name: ['', '{{.Object.metadata.namespace|sha3short}}-{{.Object.metadata.name|sha3short}}'],
  },
  same: {
    namespace: ['{{.Object.metadata.namespace}}', '$remoteNamespace'],
    name: ['{{.Object.metadata.name}}', '$remoteName'],
  },
};

function namingOf({ naming }: Spec, refuse: Refuse): string | undefined {
  const found = Object.entries(namings).find(
    ([, { namespace, name }]) => namespace.includes(naming?.namespace ?? '') && name.includes(naming?.name ?? ''),
  );
  return found?.[0] ?? refuse(['naming'], "only the default, or the source's own namespace and name, can be");
}

function kindOf({ resource, projection }: Spec, refuse: Refuse) {
  const { apiGroup, kind } = resource;
  const version =
    resource.version ||
    resource.versions[0] ||
    refuse(['resource', 'versions'], 'a set copies one version, and the file names none. Add the one to copy');
  const projected = {
    group: projection?.group && projection.group !== apiGroup,
    version: projection?.version && projection.version !== version,
    versions: Object.entries(projection?.versions ?? {}).some(([from, to]) => from !== to),
    kind: projection?.kind && projection.kind !== kind,
  };
  for (const [field, changes] of Object.entries(projected)) {
    if (changes) refuse(['projection', field], 'a copy has the group, version and kind of its source');
  }
  return { apiVersion: apiGroup ? `${apiGroup}/${version}` : version, kind };
}

/** Undefined for one that selects everything. */
function selectorOf(selector: Selector | null | undefined) {
  const matchLabels = Object.keys(selector?.matchLabels ?? {}).length > 0 ? selector?.matchLabels : undefined;
  const matchExpressions = selector?.matchExpressions.length ? selector.matchExpressions : undefined;
  return matchLabels || matchExpressions ? { matchLabels, matchExpressions } : undefined;
}

function namespacesOf({ filter }: Spec, refuse: Refuse): string[] | undefined {
  const [only, ...more] = [
    ...Object.entries(filter?.namespace?.matchLabels ?? {}).map(([key, it]) => ({ key, operator: 'In', values: [it] })),
    ...(filter?.namespace?.matchExpressions ?? []),
  ];
  if (!only) return undefined;
  if (more.length === 0 && only.key === NAMESPACE_NAME && only.operator === 'In') return only.values ?? [];
  return refuse(['filter', 'namespace'], `a set lists namespaces by name. Select on ${NAMESPACE_NAME} alone`);
}

function relationOf(related: Related, naming: string | undefined, refuse: Refuse) {
  const { identifier, origin, group, resource = '', object, cleanup } = related;
  const reference = object.reference?.path;
  const selector = selectorOf(object.selector);
  if (object.selector && !selector) refuse(['object', 'selector'], 'an empty selector would take every object');
  if (reference?.startsWith('metadata.name') && naming !== 'same') {
    refuse(['object', 'reference', 'path'], 'it differs between source and copy, and a related object keeps its name');
  }
  const kind = related.kind ?? relatedKinds.get(resource);
  if (group || !kind || ![...relatedKinds.values()].includes(kind)) {
    const field = group ? 'group' : related.kind ? 'kind' : 'resource';
    refuse([field], 'only a Secret or a ConfigMap is imported. Remove it, and add it to the set by hand');
  }
  return {
    name: identifier,
    origin: origin === 'kcp' ? 'source' : origin,
    apiVersion: 'v1',
    kind,
    reference,
    selector,
    // api-syncagent removes the copy of a kcp-origin object with its primary, whatever `cleanup` says.
    cleanup: origin === 'service' ? cleanup : undefined,
  };
}

function notesOf({ resource, related, synchronization }: Spec): Remark[] {
  const notes: Remark[] = [];
  const note = (path: PropertyKey[], message: string) => notes.push({ path: ['spec', ...path], message });
  if (!resource.version && resource.versions.length > 1) {
    note(['resource', 'versions'], `the set reads and writes objects as ${resource.versions[0]}`);
  }
  for (const [index, { origin, object }] of related.entries()) {
    if (origin === 'service' && object.reference) {
      note(['related', index], "is sent back only if the primary's copy owns it. If it does not, add a selector");
    }
  }
  if (synchronization?.enabled === false) {
    note(['synchronization', 'enabled'], 'false becomes suspend: true. Remove that when Kascade is to take over');
  }
  return notes;
}

/** Reads a PublishedResource, and converts it. */
export const FromPublishedResource = PublishedResource.transform(({ metadata, spec }, context): Conversion => {
  const refuse: Refuse = (path, why) =>
    void context.addIssue({ code: 'custom', path: ['spec', ...path], message: `cannot be expressed: ${why}` });
  const naming = namingOf(spec, refuse);
  const related = spec.related.map((it, index) =>
    relationOf(it, naming, (path, why) => refuse(['related', index, ...path], why)),
  );
  const resource = {
    ...kindOf(spec, refuse),
    namespaces: namespacesOf(spec, refuse),
    selector: selectorOf(spec.filter?.resource),
    syncStatus: true,
    related: related.length > 0 ? related : undefined,
  };
  const set = {
    suspend: spec.synchronization?.enabled === false || undefined,
    naming,
    resources: [resource],
    syncOptions: ['Prune=if-requested', 'Delete=always', 'Replace=if-requested', 'Force=if-requested'],
    garbageCollect: { propagation: 'background', onSetDelete: 'retain' },
  };
  return { sources: [], set: { name: metadata.name, spec: set }, notes: notesOf(spec) };
});
