import type { PublishedResource } from '@kascade/published';
import { type CrdSpec, compareVersions, type Names, namesOf, type Version } from './crd.ts';

type Spec = PublishedResource['spec'];

export interface Projected {
  /** The kind as tenants see it. */
  spec: CrdSpec;
  /** The version that is synced, by its name on each side. */
  versions: { service: string; source: string };
}

function selectVersions(all: Version[], { version, versions }: Spec['resource']): Version[] {
  if (version && versions.length > 0) throw new Error('spec.resource: give version or versions, not both');
  const wanted = version ? [version] : versions;
  const selected = all.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
  if (selected.length > 0) return selected;
  const known = all.map(({ name }) => name).join(', ');
  throw new Error(`spec.resource: the kind has no version ${wanted.join(' or ')}, only ${known}`);
}

function renameVersions(versions: Version[], projection: Spec['projection'], newName: (name: string) => string) {
  if (projection?.version && versions.length > 1)
    throw new Error(`spec.projection.version renames one version, and ${versions.length} are published: use versions`);
  const renamed = versions.map((version) => ({ ...version, name: newName(version.name) }));
  const twice = renamed.find(({ name }, index) => renamed.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`spec.projection.versions: two versions would be named ${twice.name}`);
  const hasMap = Object.keys(projection?.versions ?? {}).length > 0;
  return hasMap ? renamed.sort((a, b) => compareVersions(a.name, b.name)) : renamed;
}

function projectNames(original: Names, projection: Spec['projection']): Names {
  const kind = projection?.kind;
  const base = kind ? { kind, plural: `${kind.toLowerCase()}s` } : original;
  return namesOf({
    ...base,
    plural: projection?.plural || base.plural,
    shortNames: projection?.shortNames ?? original.shortNames,
    categories: projection?.categories ?? original.categories,
  });
}

/** Selects the versions of a kind, and renames it. Throws if the PublishedResource does not fit the kind. */
export function project(original: CrdSpec, { resource, projection }: Pick<Spec, 'resource' | 'projection'>): Projected {
  const group = projection?.group || original.group;
  if (!group) throw new Error(`kcp has its own ${resource.kind} in the core group: set spec.projection.group`);

  const selected = selectVersions(original.versions, resource);
  const lastServed = selected.findLast(({ served }) => served);
  if (!lastServed) throw new Error('spec.resource: none of the selected versions is served');
  const stored = selected.find(({ storage }) => storage) ?? lastServed;
  // Both sides use this one, so that the service cluster converts the content if it stores another.
  const synced = stored.served ? stored : lastServed;

  const newName = (name: string) => projection?.version || projection?.versions?.[name] || name;
  const versions = selected.map((version) => ({ ...version, storage: version === stored }));
  return {
    spec: {
      ...original,
      group,
      names: projectNames(original.names, projection),
      scope: projection?.scope ?? original.scope,
      versions: renameVersions(versions, projection, newName),
    },
    versions: { service: synced.name, source: newName(synced.name) },
  };
}
