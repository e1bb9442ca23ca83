import { CopySetSpec, digest, formatIssues, optionNames, sameJson } from '@kascade/api';
import { mutationOf } from './mutation.ts';
import { namingOf } from './naming.ts';
import { relationOf } from './related.ts';
import { apiVersionOf, type KindOf, type Side } from './related-types.ts';
import { below, type Refuse, type Remark } from './remarks.ts';
import type { PublishedResource, Spec } from './schema.ts';
import { selectorOf } from './selector.ts';

/** What a PublishedResource leaves to discovery. */
export interface Types {
  /** The versions to sync in. Default: the first that it names, and that one's projection. */
  versions?: Record<Side, string>;
  kindOf?: KindOf;
}

export type Converted =
  | { outcome: 'converted'; name: string; spec: CopySetSpec; notes: Remark[] }
  | { outcome: 'refused'; problems: Remark[] };

const MAX_NAME = 63;

/**
 * api-syncagent deletes a copy only with its source, never re-creates one, adopts whatever is in the way, and reads no
 * annotation.
 */
export const startingPolicy: Omit<CopySetSpec, 'resources'> = {
  replaces: 'api-syncagent',
  naming: 'api-syncagent',
  syncOptions: ['Prune=if-requested', 'Delete=always', 'Replace=if-requested', 'Force=if-requested', 'Adopt=always'],
  locked: [...optionNames, 'Propagation', 'GracePeriod'],
  garbageCollect: { propagation: 'auto', onSetDelete: 'retain' },
};

export function setNameOf(name: string): string {
  if (name.length <= MAX_NAME) return name;
  const suffix = `-${digest(name, 4)}`;
  return name.slice(0, MAX_NAME - suffix.length).replace(/[.-]+$/, '') + suffix;
}

function namedVersions({ resource, projection }: Spec, refuse: Refuse): Types['versions'] {
  const service = resource.version || resource.versions[0];
  if (!service)
    return refuse(['resource', 'versions'], 'a set copies one version, and none is named. Add the one to copy');
  return { service, source: projection?.version || projection?.versions?.[service] || service };
}

function kindsOf({ resource, projection }: Spec, versions: Types['versions']) {
  if (!versions) return undefined;
  const copy = { apiVersion: apiVersionOf(resource.apiGroup, versions.service), kind: resource.kind };
  const source = {
    apiVersion: apiVersionOf(projection?.group || resource.apiGroup, versions.source),
    kind: projection?.kind || resource.kind,
  };
  return { ...source, copyAs: sameJson(source, copy) ? undefined : copy };
}

function notesOf({ resource, synchronization }: Spec, types: Types): Remark[] {
  const notes: Remark[] = [];
  const note = (path: PropertyKey[], message: string) => notes.push({ path: ['spec', ...path], message });
  if (!types.versions && !resource.version && resource.versions.length > 1) {
    note(['resource', 'versions'], `the set reads and writes objects as ${resource.versions[0]}`);
  }
  if (synchronization?.enabled === false) {
    note(
      ['synchronization', 'enabled'],
      'false becomes suspend: true. Remove that when Kascade is to take over. If the kind serves only as a related one, leave this set out',
    );
  }
  return notes;
}

/** The set that does what api-syncagent does for a PublishedResource, with each of its habits spelt out as a field. */
export function copySetOf({ metadata, spec }: PublishedResource, types: Types = {}): Converted {
  const problems: Remark[] = [];
  const refuse: Refuse = (path, message) => void problems.push({ path: ['spec', ...path], message });
  const related = spec.related.map((it, index) => relationOf(it, types.kindOf, below(refuse, 'related', index)));
  const entry = {
    ...kindsOf(spec, types.versions ?? namedVersions(spec, refuse)),
    namespaceSelector: selectorOf(spec.filter?.namespace),
    selector: selectorOf(spec.filter?.resource),
    naming: namingOf(spec),
    mutation: mutationOf(spec.mutation, refuse),
    syncStatus: true,
    drift: 'keep',
    related: related.length > 0 ? related : undefined,
  };
  if (problems.length > 0) return { outcome: 'refused', problems };

  const name = setNameOf(metadata.name);
  const suspend = spec.synchronization?.enabled === false || undefined;
  const draft = { suspend, ...startingPolicy, resources: [entry] };
  // The trip through JSON drops what is undefined.
  const { data, error } = CopySetSpec.safeParse(JSON.parse(JSON.stringify(draft)));
  if (data) return { outcome: 'converted', name, spec: data, notes: notesOf(spec, types) };
  const message = `its CopySet ${name} would be invalid: ${formatIssues(error)}`;
  return { outcome: 'refused', problems: [{ path: ['spec'], message }] };
}
