import { groupOf, type KindRef, kindKey } from '@kascade/api';
import { type Fields, isFields, type KubeObject, type ManagedFields } from '@kascade/kube';
import { type Content, portableContentOf } from './content.ts';
import { controllersOf, injectedBundlePaths } from './controllers.ts';
import { filledInPaths, isTokenSecret, TOKEN_KEYS } from './filled-in.ts';
import { isLeaf, membersIn, uncoveredPaths } from './ownership.ts';
import { type Path, valueAt, withoutPaths } from './paths.ts';
import { askedFor, writersOf } from './writers.ts';

const leaves = (...keys: string[]): Fields => Object.fromEntries(keys.map((key) => [`f:${key}`, {}]));
/** A field set that covers nothing. One without members would cover everything. */
const NOTHING = { '.': {} };

/** While this old name of `serviceAccountName` stays on a copy, the server puts a removed name back. */
const podTemplate = { 'f:template': { 'f:spec': leaves('serviceAccount') } };
/** `completions` has a default only if `parallelism` had none at first. */
const jobSpec = { 'f:spec': { ...podTemplate, ...leaves('completions') } };

/** Fields that are copied whoever owns them, as a field set. */
function alwaysCopied(kind: string, object: KubeObject): Fields {
  switch (kind) {
    // An apply of `stringData` owns no key of `data`.
    case 'Secret': {
      const keys = Object.keys(object.data ?? {}).filter((key) => !isTokenSecret(object) || !TOKEN_KEYS.includes(key));
      return keys.length > 0 ? { 'f:data': leaves(...keys) } : NOTHING;
    }
    // The binder takes over all of a reference whose UID it fills in.
    case 'PersistentVolume':
      return { 'f:spec': leaves('claimRef') };
    case 'Job.batch':
      return jobSpec;
    case 'CronJob.batch':
      return { 'f:spec': { 'f:jobTemplate': jobSpec } };
    // An apply cannot remove a default that it did not write, and a strategy's defaults forbid any other strategy.
    case 'Deployment.apps':
    case 'StatefulSet.apps':
    case 'DaemonSet.apps':
    case 'ReplicaSet.apps':
    case 'ReplicationController':
      return { 'f:spec': { ...podTemplate, ...leaves('replicas', 'strategy', 'updateStrategy') } };
    // Scaling leaves no trace in managedFields unless somebody owned the field before.
    default:
      return { 'f:spec': leaves('replicas') };
  }
}

const POD_GROUPS = ['', 'apps', 'batch'];
const OFTEN_EMPTY = ['f:resources', 'f:securityContext'];

/** In a field set, an empty map looks like a value that is owned whole. In a Pod's spec these two never are. */
function withEmptyMaps(fieldSet: Fields): Fields {
  const members = (Object.entries(fieldSet) as [string, Fields][]).map(([member, child]) => [
    member,
    isLeaf(child) && OFTEN_EMPTY.includes(member) ? NOTHING : withEmptyMaps(child),
  ]);
  return Object.fromEntries(members);
}

/**
 * A webhook may put what the author wrote under another key, where nobody owns it. So a list that lacks an item of its
 * field set is taken as owned whole. With `maps`, so is a map that lacks a field; built-in kinds drop empty ones.
 */
function withMovedParts(fieldSet: Fields, value: unknown, maps: boolean): Fields {
  const found = new Map(membersIn(value, fieldSet).map((it) => [it.member, it]));
  const lacksOne = Object.keys(fieldSet).some((member) => member !== '.' && !found.has(member));
  if (lacksOne && (maps || Array.isArray(value))) return {};
  return {
    ...fieldSet,
    ...Object.fromEntries([...found].map(([member, it]) => [member, withMovedParts(it.fieldSet, it.value, maps)])),
  };
}

function isCustom({ apiVersion }: KindRef): boolean {
  const group = groupOf(apiVersion);
  return group.includes('.') && !group.endsWith('.k8s.io');
}

/** What an author wrote, with the two ways in which a field set can mislead made up for. */
function writtenBy(kind: KindRef, object: KubeObject, entry: ManagedFields): Fields {
  const asked = askedFor(object, entry);
  const spec = asked['f:spec'];
  const fieldSet = isFields(spec) ? { ...asked, 'f:spec': withMovedParts(spec, object.spec, isCustom(kind)) } : asked;
  return POD_GROUPS.includes(groupOf(kind.apiVersion)) ? withEmptyMaps(fieldSet) : fieldSet;
}

function authorsOf(kind: KindRef, object: KubeObject): ManagedFields[] {
  const controllers = controllersOf(kindKey(kind), object);
  return writersOf(object).filter((entry) => !controllers.includes(entry));
}

/** A field set of another version has other paths, but for those of metadata. */
const isReadableIn = ({ apiVersion }: KindRef, entry: ManagedFields): boolean =>
  (entry.apiVersion ?? apiVersion) === apiVersion || Object.keys(entry.fieldsV1 ?? {}).join() === 'f:metadata';

/** Whoever patches away the last key of a map, or the last item of a keyed list, owns nothing of what is left. */
const isEmptied = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && Object.values(value).every(isEmptied);

/** A volume without a source gets this one. It forbids any other, and an apply removes only what it wrote. */
const isDefaultVolumeSource = (path: Path): boolean => path.at(-3) === 'volumes' && path.at(-1) === 'emptyDir';

/** What no author owns: defaults, and what admission and controllers added. Nothing where managedFields cannot tell. */
function unwrittenPaths(kind: KindRef, object: KubeObject, content: Content): Path[] {
  const authors = authorsOf(kind, object);
  if (authors.length === 0 || !authors.every((entry) => isReadableIn(kind, entry))) return [];

  const fieldSets = authors.map((entry) => writtenBy(kind, object, entry));
  // A spec of which nothing is owned has more likely lost its managedFields than been filled in whole.
  const isSpecUnknown = isFields(content.spec) && !fieldSets.some((fieldSet) => 'f:spec' in fieldSet);
  const always = isSpecUnknown ? leaves('spec') : alwaysCopied(kindKey(kind), object);
  const unowned = uncoveredPaths(content, [...fieldSets, always]);
  return isCustom(kind)
    ? unowned.filter((path) => path[0] === 'metadata' || !isEmptied(valueAt(content, path)))
    : unowned.filter((path) => !isDefaultVolumeSource(path));
}

/** What an object's own cluster filled in. */
export const leftOutPaths = (kind: KindRef, object: KubeObject, content = portableContentOf(kindKey(kind), object)) => [
  ...unwrittenPaths(kind, object, content),
  ...filledInPaths(kindKey(kind), object),
  ...injectedBundlePaths(kindKey(kind), object),
];

/** Guarantee 7: what an object's author wrote. `kind` has the version in which the object was read. */
export const authoredContentOf = (
  kind: KindRef,
  object: KubeObject,
  portable = portableContentOf(kindKey(kind), object),
): Content => withoutPaths(portable, leftOutPaths(kind, object, portable));
