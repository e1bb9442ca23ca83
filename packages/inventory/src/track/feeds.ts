import { formatPlace, kindKey, type Place, type Source, sameJson, WORKSPACE_ANNOTATION } from '@kascade/api';
import { type Client, KindMissingError, type KubeObject, mirror, named, runReflector } from '@kascade/kube';
import type { KindPlan } from '../join/catalog.ts';
import type { Inventory } from '../join/inventory.ts';
import type { Feed, Pair, Shelf } from '../join/shelf.ts';
import { describeServiceObject, type ServiceObject, type SourceName } from '../objects/describe-copy.ts';
import { describeSource } from '../objects/describe-source.ts';
import { definitionOf } from './sides.ts';

export interface FeedContext {
  inventory: Inventory;
  shelf: Shelf;
  plan: KindPlan;
  client: Client;
  signal: AbortSignal;
  onTrouble(problem: string): void;
}

const feedAfter = (error: Error): Feed & { problem: string } => ({
  state: error instanceof KindMissingError ? 'missing' : 'failed',
  problem: error.message,
});

const passedOver = ({ kind }: KindPlan, { metadata: { namespace = '', name } }: KubeObject, error: Error) =>
  `${kind.kind} ${formatPlace({ namespace, name })} cannot be read, and is passed over: ${error.message}`;

/** Keeps a shelf's sources from one endpoint up to date, and takes them away when the signal aborts. */
export async function feedSources(context: FeedContext, endpoint: string): Promise<void> {
  const { inventory, shelf, plan, client, signal } = context;
  const fed = new Set<Pair>();
  type Listed = { name: SourceName; source: Source };

  const put = ({ name, source }: Listed) => {
    inventory.putSource(shelf, name, source);
    fed.add(shelf.ensure(name));
  };
  const remove = (pair: Pair | undefined) =>
    pair && fed.delete(pair) && inventory.putSource(shelf, pair.object, undefined);
  const replace = (all: Listed[], feed: Feed) => {
    const stale = new Set(fed);
    for (const listed of all) {
      put(listed);
      stale.delete(shelf.ensure(listed.name));
    }
    stale.forEach(remove);
    shelf.sourceFeeds.set(endpoint, feed);
    inventory.touchAll();
  };

  shelf.sourceFeeds.set(endpoint, { state: 'pending' });
  signal.addEventListener('abort', () => {
    shelf.sourceFeeds.delete(endpoint);
    // A shelf that was dropped is unlinked already, and a change to it would link its primaries again.
    if (inventory.shelves.get(kindKey(plan.kind)) === shelf) fed.forEach(remove);
  });
  let watchingDefinition = false;

  await runReflector({
    client,
    collection: plan.kind,
    signal,
    reduce(object: KubeObject): Listed {
      const { name, namespace = '', annotations } = object.metadata;
      // Outside kcp this annotation is only something that a tenant wrote.
      const workspace = (endpoint && annotations?.[WORKSPACE_ANNOTATION]) || '';
      return {
        name: { workspace, namespace, name },
        source: describeSource(inventory.identity.agent, plan.kind, object, plan.sourcePaths),
      };
    },
    onUnreadable: (object, error) => context.onTrouble(`source: ${passedOver(plan, object, error)}`),
    onList(all, type) {
      shelf.plural = type.plural;
      replace(all, { state: 'listed' });
      const definition = endpoint || watchingDefinition ? undefined : definitionOf(type);
      if (!definition) return;
      watchingDefinition = true;
      const onTrouble = (error: Error) => context.onTrouble(error.message);
      const { apiVersion, kind, name } = definition;
      void mirror(
        { client, collection: { apiVersion, kind }, fieldSelector: named(name), metadataOnly: true, signal, onTrouble },
        ([crd]) => {
          const terminating = crd?.metadata.deletionTimestamp !== undefined;
          if (terminating === shelf.terminating) return;
          shelf.terminating = terminating;
          inventory.touchAll();
        },
      );
    },
    onPut: put,
    onRemove: ({ name }) => void remove(shelf.find(name)),
    onTrouble(error) {
      const feed = feedAfter(error);
      if (sameJson(feed, shelf.sourceFeeds.get(endpoint))) return;
      context.onTrouble(`source: ${feed.problem}`);
      if (feed.state === 'missing') replace([], feed);
      else shelf.sourceFeeds.set(endpoint, feed);
    },
  });
}

/** Keeps a shelf's view of the service cluster up to date: copies, and whatever else could be in their way. */
export async function feedServiceObjects({
  inventory,
  shelf,
  plan,
  client,
  signal,
  onTrouble,
}: FeedContext): Promise<void> {
  const options = { paths: plan.copyPaths, returnable: plan.returnable };
  const placeOf = ({ copy, occupant }: { copy?: { place: Place }; occupant?: { place: Place } }) =>
    (copy ?? occupant)?.place as Place;
  const put = (object: ServiceObject) => inventory.putServiceObject(shelf, placeOf(object), object);
  const replace = (all: ServiceObject[], feed: Feed) => {
    const key = ({ namespace, name }: Place) => `${namespace}/${name}`;
    const present = new Set(all.map((object) => key(placeOf(object))));
    for (const place of [...shelf.placed].map(placeOf)) {
      if (!present.has(key(place))) inventory.putServiceObject(shelf, place, undefined);
    }
    all.forEach(put);
    shelf.serviceFeed = feed;
    inventory.touchAll();
  };

  shelf.serviceFeed = { state: 'pending' };
  await runReflector({
    client,
    collection: plan.kind,
    signal,
    reduce: (object) => describeServiceObject(inventory.identity.agent, plan.kind, object, options),
    onUnreadable: (object, error) => onTrouble(`service cluster: ${passedOver(plan, object, error)}`),
    onList: (all) => replace(all, { state: 'listed' }),
    onPut: put,
    onRemove: (object) => inventory.putServiceObject(shelf, placeOf(object), undefined),
    onTrouble(error) {
      const feed = feedAfter(error);
      if (sameJson(feed, shelf.serviceFeed)) return;
      onTrouble(`service cluster: ${feed.problem}`);
      if (feed.state === 'missing') replace([], feed);
      else shelf.serviceFeed = feed;
    },
  });
}
