import { kindKey, type Place, type Relation, type Resource } from '@kascade/api';
import { isMappedRelation } from '@kascade/api/mapping';
import type { KubeObject } from '@kascade/kube';
import type { Mapped, Mapping, Primaries, RelatedMapping, Search } from '@kascade/mapping';
import { contentStateOf, isOutdated, locatorOf, placeOf } from '@kascade/rules';
import type { SetEntry } from '../catalog.ts';
import { forExpressions } from '../objects/mapped.ts';
import { type Projection, projectedContent, projectedStatus } from '../objects/projection.ts';
import { wholeOf } from '../objects/whole.ts';
import type { Pair, State } from './state.ts';

/** What one entry of `related` looks for, for one primary. */
export interface EntrySearch {
  relation: Relation;
  index: number;
  locator: string;
  mapping: RelatedMapping;
  names: Mapped<Search>;
  namespaces: Mapped<Search>;
  /** Undefined if `admit` has put it off. */
  rename(
    original: KubeObject,
    admit: (evaluate: () => Mapped<string>) => Mapped<string> | undefined,
  ): Mapped<string> | undefined;
  renameNamespace(namespace: string): Mapped<string>;
}

export interface Searches {
  /** All that they rest on. A pair is rebuilt far more often than its objects change. */
  inputs: unknown[];
  /** The namespace of the primary's copy. */
  home: string;
  entries: EntrySearch[];
}

/** The entry of `resources` that selects a primary. */
export interface Selection {
  set: SetEntry;
  resource: Resource;
  mapping: Mapping;
  workspacePath: string | undefined;
}

function entrySearch(resource: Resource, index: number, mapping: RelatedMapping, primaries: Primaries): EntrySearch {
  const relation = resource.related?.[index] as Relation;
  const renamed = new WeakMap<KubeObject, Mapped<string>>();
  return {
    relation,
    index,
    locator: locatorOf(resource, relation),
    mapping,
    names: mapping.names(primaries),
    namespaces: mapping.namespaces(primaries),
    rename(original, admit) {
      const name =
        renamed.get(original) ?? admit(() => mapping.rewriteName(primaries, forExpressions(relation, original)));
      if (name) renamed.set(original, name);
      return name;
    },
    renameNamespace: (namespace) => mapping.rewriteNamespace(primaries, namespace),
  };
}

function projectionFor(
  { object, mapped }: Pair,
  selection: Selection,
  source: KubeObject,
  copy?: KubeObject,
): Projection {
  const { set, resource, mapping, workspacePath } = selection;
  const namespaced = Boolean((copy?.metadata ?? mapped?.facts.place ?? object).namespace);
  return { mapping, resource, configuration: set.configuration, object, workspacePath, source, copy, namespaced };
}

/** The source with the status that it is about to get, so that a name in the status is never paired with its predecessor. */
function withStatusOf(copy: KubeObject, projection: Projection): KubeObject {
  const { source, resource } = projection;
  if (!resource.syncStatus) return source;
  const status = projectedStatus(projection);
  return status?.outcome === 'failed' ? source : { ...source, status: status ? status.value : copy.status };
}

/** What the copy will be once it has been written from this source. */
function nextCopyOf(projection: Projection, { namespace, name }: Place): KubeObject {
  const { source, copy } = projection;
  const mutated = projectedContent(projection);
  const content = mutated?.outcome === 'mapped' ? mutated.value : source;
  return { ...content, metadata: { ...source.metadata, ...copy?.metadata, ...content.metadata, namespace, name } };
}

function evaluate({ object }: Pair, selection: Selection, source: KubeObject, copy: KubeObject): EntrySearch[] {
  const { resource, mapping, workspacePath = '' } = selection;
  const primaries = {
    source: forExpressions(object, source),
    copy: forExpressions(mapping.copyKind, copy),
    workspace: { name: object.workspace, path: workspacePath },
  };
  return mapping.related.flatMap((related, index) =>
    isMappedRelation(resource.related?.[index] as Relation) ? entrySearch(resource, index, related, primaries) : [],
  );
}

/** The copy stands in for the source, so only the names on the service cluster mean anything. */
export function searchesOfCopy(pair: Pair, selection: Selection, copy: KubeObject): EntrySearch[] {
  const { namespace, name } = pair.object;
  return evaluate(pair, selection, { ...copy, metadata: { ...copy.metadata, namespace, name } }, copy);
}

/** The names of the two sides belong together only once the copy has been written from this source. */
function isPaired({ object, source, copy, mapped }: Pair, { resource, mapping }: Selection): boolean {
  if (!source || !copy) return false;
  // A copy that was adopted for a deleted source is never written.
  if (!copy.digest && source.deletedAt) return kindKey(copy.place.as ?? object) === kindKey(mapping.copyKind);
  return !isOutdated(contentStateOf(object, resource, source, copy, mapped?.facts));
}

/** The earlier answers, if they rest on these inputs. */
const restingOn = (earlier: Searches | undefined, inputs: unknown[]): Searches | undefined =>
  inputs.every((it, index) => it === earlier?.inputs[index]) ? earlier : undefined;

/** Evaluates a primary's entries with its copy. While that is behind, the last answers are still true of it. */
export function searchesOf(state: State, pair: Pair, selection: Selection): Searches | undefined {
  // A source that was deleted during a takeover must still tell which related objects go with it.
  const described = pair.copy ?? (pair.source?.deletedAt && pair.occupant?.link?.legacy ? pair.occupant : undefined);
  const [source, copy] = [wholeOf(pair.source), wholeOf(described)];
  if (!described || !source || !copy) return undefined;

  const inputs = [selection.mapping, described.uid, selection.workspacePath, source, copy];
  const earlier = restingOn(pair.findings?.searches, inputs.slice(0, 2));
  if (restingOn(earlier, inputs) || (pair.copy && !isPaired(pair, selection))) return earlier;
  const entries = state.admitMapping(pair.object, () =>
    evaluate(pair, selection, withStatusOf(copy, projectionFor(pair, selection, source, copy)), copy),
  );
  return entries ? { inputs, home: described.place.namespace, entries } : earlier;
}

/** Evaluates them with the copy that is about to be written. Undefined if none is, and null while that has to wait. */
export function nextSearchesOf(state: State, pair: Pair, selection: Selection): Searches | undefined | null {
  const { object, mapped } = pair;
  const source = wholeOf(pair.source);
  const hasUses = selection.resource.related?.some((it) => it.origin === 'source' && isMappedRelation(it));
  const isFinal = pair.source?.deletedAt && pair.copy;
  if (!source || !hasUses || isFinal || isPaired(pair, selection)) return undefined;

  const place = mapped?.facts.place ?? pair.copy?.place ?? placeOf(selection.set.configuration, object, false);
  const inputs = [selection.mapping, selection.workspacePath, source, place.namespace, place.name];
  const earlier = pair.findings?.nextSearches;
  if (restingOn(earlier, inputs)) return earlier;
  const entries = state.admitMapping(object, () =>
    evaluate(pair, selection, source, nextCopyOf(projectionFor(pair, selection, source, wholeOf(pair.copy)), place)),
  );
  return entries ? { inputs, home: place.namespace, entries } : null;
}
