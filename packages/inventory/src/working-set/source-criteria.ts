import { digest, kindKey, markKeys, type Source } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { maySelect, NAMESPACE, resourcesOfKind } from '@kascade/rules';
import type { Catalog } from '../catalog.ts';
import { namespaceLabelsOf } from '../graph/subject.ts';
import type { ListedSource } from '../inventory.ts';
import { ownFinalizers } from '../objects/describe-source.ts';
import { shardOf } from '../shard.ts';
import { nameAt, type Sink } from '../sink.ts';
import { refOf, type Store, sourceKey, spaceOf, workspaceOf } from '../store/state.ts';
import type { Holder } from './holder.ts';
import { isSourcePointedAt } from './pointers.ts';
import { type Criteria, type Exclusion, type Name, type Space, UNNEEDED } from './sieve.ts';

/** As much of a source as tells whether it is needed. It takes no digest of its content. */
type Glance = Pick<Source, 'uid' | 'protected' | 'policy'>;

const glanceAt = (agent: string, { metadata }: KubeObject): Glance => ({
  uid: metadata.uid,
  protected: ownFinalizers(agent, metadata).length > 0,
  policy: { labels: metadata.labels },
});

/** A source is needed if its tenant is held, and it is or was the agent's, may be selected, or is pointed at. */
export function sourceCriteria(
  holder: Holder,
  store: Store,
  endpoint: string,
  sink: Sink<ListedSource>,
): Criteria<ListedSource> {
  const { state, writer } = holder;
  const { agent } = state.identity;
  const selectors = new WeakMap<Catalog, string>();

  const surroundingsOf = (space: Space) => ({
    workspacePath: workspaceOf(state, space.workspace)?.path,
    namespaceLabels: namespaceLabelsOf(state, space),
  });

  const exclusionOf = (name: Name, source: Glance): Exclusion | undefined => {
    if (!holder.holdsTenant(name)) return shardOf(name);
    const { labels } = source.policy;
    if (source.protected || labels?.[markKeys.returnedByLabel] === agent || kindKey(store.kind) === NAMESPACE) return;
    const object = refOf(store, name);
    const subject = { object, source, ...surroundingsOf(name) };
    const isSelectable = state.catalog.sets.some(({ spec }) => maySelect(spec, subject));
    return isSelectable || isSourcePointedAt(state, object, source) ? undefined : UNNEEDED;
  };

  const selectorsOf = (catalog: Catalog): string => {
    const known = selectors.get(catalog);
    if (known) return known;
    const entries = catalog.sets.flatMap(({ spec }) => resourcesOfKind(spec, store.kind));
    const found = digest(
      entries.map((it) => [it.namespaces, it.namespaceSelector, it.workspaces, it.selector, it.exclude]),
    );
    selectors.set(catalog, found);
    return found;
  };

  const shown = (name: Name) => store.shown.get(endpoint, sourceKey(name));

  return {
    nameOf: (object) => nameAt(endpoint, object),
    judge(object, name) {
      holder.noteSource(store, name, object);
      return exclusionOf(name, glanceAt(agent, object)) ?? sink.reduce(object);
    },
    circumstancesOf: (space) => `${selectorsOf(state.catalog)} ${JSON.stringify(surroundingsOf(space))}`,
    holds: (name) => shown(name) !== undefined,
    countIn: (space) => store.pairs.size(spaceOf(space)),
    surplus: () =>
      store.pairs.all().flatMap(({ object }): [Name, Exclusion][] => {
        const source = shown(object);
        const exclusion = source && exclusionOf(object, source);
        return exclusion === undefined ? [] : [[object, exclusion]];
      }),
    remove: (name) => writer.putSource(store, endpoint, name, undefined),
    evict: (name) => writer.evictSource(store, endpoint, name),
  };
}
