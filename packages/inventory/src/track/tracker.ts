import { copySetKind, DEFAULTS_CONFIG_MAP, digest } from '@kascade/api';
import { allWorkspaces, KindMissingError, type KubeObject, mirror, named } from '@kascade/kube';
import { Catalog } from '../join/catalog.ts';
import type { Inventory } from '../join/inventory.ts';
import { type FeedContext, feedServiceObjects, feedSources } from './feeds.ts';
import type { Sides } from './sides.ts';
import { Tasks } from './tasks.ts';
import { feedWorkspaces } from './workspaces.ts';

export const configMapKind = { apiVersion: 'v1', kind: 'ConfigMap' } as const;

export interface TrackerOptions {
  onTrouble?(problem: string): void;
  /** Shows the inventory other sets than the cluster's, for a what-if. */
  reviseSets?(sets: KubeObject[]): KubeObject[];
}

/** Keeps an inventory up to date: watches the sets, and both sides of every kind that they name. */
export class Tracker {
  /** What keeps the agent as a whole from seeing: its sets, its defaults, or kcp's endpoints. */
  readonly troubles = new Map<string, string>();
  #sets: KubeObject[] | undefined;
  #defaults: KubeObject[] | undefined;
  #endpoints: string[];
  #feeds: Tasks | undefined;

  constructor(
    readonly inventory: Inventory,
    private readonly sides: Sides,
    private readonly options: TrackerOptions = {},
  ) {
    this.#endpoints = sides.endpointSlice ? [] : [''];
  }

  /** The sets are known, and every list has either come in or failed. */
  get settled(): boolean {
    const { shelves, workspaces } = this.inventory;
    const feeds = [...shelves.values()].flatMap((shelf) => shelf.feeds);
    const workspacesSettled = workspaces?.listed !== false || this.troubles.has('slice');
    return (
      Boolean(this.#sets && this.#defaults) && workspacesSettled && feeds.every(({ state }) => state !== 'pending')
    );
  }

  async run(signal: AbortSignal): Promise<void> {
    const { inventory, sides } = this;
    this.#feeds = new Tasks(signal);

    const watchOwn = (
      kind: typeof copySetKind | typeof configMapKind,
      fieldSelector: string | undefined,
      store: (all: KubeObject[]) => void,
    ) => {
      const collection = { ...kind, namespace: inventory.identity.agentNamespace };
      const onTrouble = (error: Error) =>
        this.#trouble(
          kind.kind,
          error instanceof KindMissingError ? `${error.message}: run kascade crds | kubectl apply -f -` : error.message,
        );
      return mirror({ client: sides.service, collection, fieldSelector, signal, onTrouble }, (all) => {
        this.#trouble(kind.kind, undefined);
        store(all);
        this.refresh();
      });
    };

    await Promise.all([
      sides.endpointSlice &&
        feedWorkspaces({
          inventory,
          source: sides.source,
          slice: sides.endpointSlice,
          signal,
          onTrouble: (key, problem) => this.#trouble(key, problem),
          onEndpoints: (endpoints) => {
            this.#endpoints = endpoints;
            this.refresh();
          },
        }),
      watchOwn(copySetKind, undefined, (all) => {
        this.#sets = all;
      }),
      watchOwn(configMapKind, named(DEFAULTS_CONFIG_MAP), (all) => {
        this.#defaults = all;
      }),
    ]);
  }

  /** Builds the catalog anew, and brings the feeds in line with it. */
  refresh(): void {
    const { inventory, sides, options } = this;
    if (!this.#sets || !this.#defaults) return;
    inventory.configure(
      new Catalog(inventory.identity, options.reviseSets?.(this.#sets) ?? this.#sets, this.#defaults[0]),
    );

    const wanted = new Map<string, (signal: AbortSignal) => Promise<void>>();
    for (const [key, plan] of inventory.catalog.plans()) {
      const shelf = inventory.shelves.get(key);
      if (!shelf) continue;
      const shared: Omit<FeedContext, 'client' | 'signal'> = {
        inventory,
        shelf,
        plan,
        onTrouble: (problem) => options.onTrouble?.(problem),
      };
      wanted.set(digest([plan.kind, plan.copyPaths, plan.returnable]), (signal) =>
        feedServiceObjects({ ...shared, client: sides.service, signal }),
      );
      for (const endpoint of this.#endpoints) {
        wanted.set(digest([plan.kind, plan.sourcePaths, endpoint]), (signal) =>
          feedSources(
            { ...shared, client: endpoint ? allWorkspaces(sides.source, endpoint) : sides.source, signal },
            endpoint,
          ),
        );
      }
    }
    this.#feeds?.keep(wanted);
  }

  #trouble(key: string, problem: string | undefined): void {
    if (problem && problem !== this.troubles.get(key)) this.options.onTrouble?.(problem);
    if (problem) this.troubles.set(key, problem);
    else this.troubles.delete(key);
  }
}
