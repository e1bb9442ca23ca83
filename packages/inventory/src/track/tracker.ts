import { copySetKind, DEFAULTS_CONFIG_MAP, digest } from '@kascade/api';
import { allWorkspaces, KindMissingError, type KubeObject, mirror, named } from '@kascade/kube';
import { Catalog, type KindPlan } from '../catalog.ts';
import type { Inventory } from '../inventory.ts';
import { reflectServiceObjects, reflectSources } from './reflect.ts';
import type { Sides } from './sides.ts';
import { Tasks } from './tasks.ts';
import { reflectWorkspaces } from './workspaces.ts';

export const configMapKind = { apiVersion: 'v1', kind: 'ConfigMap' } as const;

export interface TrackerOptions {
  onTrouble?(problem: string): void;
  /** Shows the inventory other sets than the cluster's, for a what-if. */
  reviseSets?(sets: KubeObject[]): KubeObject[];
  /** By key: the only kinds to list. The others stay unknown, and policy treats them so. */
  only?(catalog: Catalog): Iterable<string>;
}

/** Keeps an inventory up to date: watches the sets, and both sides of every kind that they name. */
export class Tracker {
  /** What keeps the agent as a whole from seeing: its sets, its defaults, or kcp's endpoints. */
  readonly troubles = new Map<string, string>();
  #sets: KubeObject[] | undefined;
  #defaults: KubeObject[] | undefined;
  #catalog: Catalog | undefined;
  #endpoints: string[];
  #reflectors: Tasks | undefined;

  constructor(
    readonly inventory: Inventory,
    private readonly sides: Sides,
    private readonly options: TrackerOptions = {},
  ) {
    this.#endpoints = sides.endpointSlice ? [] : [''];
  }

  /** The sets are known, and every list has either come in or failed. */
  get settled(): boolean {
    const workspacesSettled = this.inventory.snapshot.workspaceListing !== 'pending' || this.troubles.has('slice');
    return this.#catalog !== undefined && workspacesSettled && this.listing.length === 0;
  }

  /** By key: the kinds with a list that has neither come in nor failed. */
  get listing(): string[] {
    return [...this.#plans().keys()].filter((key) => this.inventory.snapshot.kind(key)?.pending);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { inventory, sides } = this;
    this.#reflectors = new Tasks(signal);

    const watchOwn = (
      kind: typeof copySetKind | typeof configMapKind,
      fieldSelector: string | undefined,
      store: (all: KubeObject[]) => void,
    ) => {
      const collection = { ...kind, namespace: inventory.snapshot.identity.agentNamespace };
      const onTrouble = (error: Error) =>
        this.#trouble(
          kind.kind,
          error instanceof KindMissingError ? `${error.message}: run kascade crds | kubectl apply -f -` : error.message,
        );
      return mirror({ client: sides.service, collection, fieldSelector, signal, onTrouble }, (all) => {
        this.#trouble(kind.kind, undefined);
        store(all);
        void this.#compile();
      });
    };

    await Promise.all([
      sides.endpointSlice &&
        reflectWorkspaces({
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

  /** Builds the catalog anew. Compiling takes a while, in which the sets may change again. */
  async #compile(): Promise<void> {
    const [sets, defaults] = [this.#sets, this.#defaults];
    if (!sets || !defaults) return;
    const { identity, catalog: earlier } = this.inventory.snapshot;
    const catalog = await Catalog.compile(identity, this.options.reviseSets?.(sets) ?? sets, defaults[0], earlier);
    if (sets !== this.#sets || defaults !== this.#defaults) return;
    this.#catalog = catalog;
    this.refresh();
  }

  /** Brings the inventory and the reflectors in line with the catalog. */
  refresh(): void {
    const { inventory, sides, options } = this;
    if (!this.#catalog) return;
    inventory.configure(this.#catalog);

    const wanted = new Map<string, (signal: AbortSignal) => Promise<void>>();
    for (const plan of this.#plans().values()) {
      const shared = { inventory, plan, onTrouble: (problem: string) => options.onTrouble?.(problem) };
      for (const { kind } of plan.serviceKinds) {
        wanted.set(
          digest([plan.kind, kind, plan.copyPaths, plan.returnable, plan.rewritesOriginals, plan.keepsWhole]),
          (signal) => reflectServiceObjects({ ...shared, client: sides.service, signal }, kind),
        );
      }
      for (const endpoint of this.#endpoints) {
        // The sources outlast a reflector that is only replaced, since their pairs remember what no list can tell.
        wanted.set(digest([plan.kind, endpoint]), async (signal) =>
          signal.addEventListener('abort', () => inventory.setSourceWatch(plan.kind, endpoint, undefined, [])),
        );
        wanted.set(digest([plan.kind, plan.sourcePaths, plan.keepsWhole, endpoint]), (signal) =>
          reflectSources(
            { ...shared, client: endpoint ? allWorkspaces(sides.source, endpoint) : sides.source, signal },
            endpoint,
          ),
        );
      }
    }
    this.#reflectors?.keep(wanted);
  }

  #plans(): Map<string, KindPlan> {
    const { catalog } = this.inventory.snapshot;
    const only = this.options.only && new Set(this.options.only(catalog));
    return new Map([...catalog.plans()].filter(([key]) => only?.has(key) ?? true));
  }

  #trouble(key: string, problem: string | undefined): void {
    if (problem && problem !== this.troubles.get(key)) this.options.onTrouble?.(problem);
    if (problem) this.troubles.set(key, problem);
    else this.troubles.delete(key);
  }
}
