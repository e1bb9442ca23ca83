import { Catalog, describeServiceObject, describeSource, Inventory } from '@kascade/inventory';
import type { Cluster } from '../world/cluster.ts';
import { identity, isTerminating, type Kind, refTo, type Stored, types } from '../world/kinds.ts';
import type { World } from '../world/world.ts';
import { type Reader, Watch } from './watch.ts';

type Plan = NonNullable<ReturnType<ReturnType<Catalog['plans']>['get']>>;

const FAILED = { state: 'failed', problem: 'the list failed' } as const;

function watchStateOf({ kind }: Plan, version: string | undefined) {
  if (!version) return { state: 'missing' } as const;
  const servedAs = version === kind.apiVersion ? undefined : version;
  return { state: 'listed', plural: types[kind.kind as Kind].plural, servedAs } as const;
}

function sourceReader(inventory: Inventory, plan: Plan): Reader {
  const { kind, sourcePaths } = plan;
  const nameOf = ({ metadata: { namespace = '', name } }: Stored) => ({ workspace: '', namespace, name });
  const describe = (object: Stored) => describeSource(identity.agent, kind, object, sourcePaths);
  inventory.setSourceWatch(kind, '', { state: 'pending' });
  return {
    onList(all, version) {
      const listed = all.map((it) => ({ name: nameOf(it), source: describe(it) }));
      inventory.setSourceWatch(kind, '', watchStateOf(plan, version), listed);
    },
    onChange: ({ before, after }) =>
      inventory.putSource(kind, '', nameOf((after ?? before) as Stored), after && describe(after)),
    onFailure: () => inventory.setSourceWatch(kind, '', FAILED),
  };
}

function serviceReader(inventory: Inventory, plan: Plan): Reader {
  const { kind, copyPaths: paths, returnable } = plan;
  const describe = (object: Stored) => describeServiceObject(identity.agent, kind, object, { paths, returnable });
  inventory.setServiceWatch(kind, { state: 'pending' });
  return {
    onList: (all, version) => inventory.setServiceWatch(kind, watchStateOf(plan, version), all.map(describe)),
    onChange: ({ before, after }) =>
      after
        ? inventory.putServiceObject(kind, describe(after))
        : inventory.removeServiceObject(kind, { namespace: '', ...(before as Stored).metadata }),
    onFailure: () => inventory.setServiceWatch(kind, FAILED),
  };
}

function definitionReader(inventory: Inventory, { kind }: Plan): Reader {
  return {
    onList: ([crd]) => inventory.setKindTerminating(kind, isTerminating(crd)),
    onChange: ({ after }) => inventory.setKindTerminating(kind, isTerminating(after)),
  };
}

/** Feeds an inventory from simulated watches, as the Tracker does from real ones. */
export class Reflection {
  readonly inventory = new Inventory(identity);
  /** The sets have changed, or a list has come in. */
  onNews: () => void = () => {};
  readonly #watches = new Map<string, Watch>();
  readonly #sets = new Map<string, Stored>();

  constructor(private readonly world: World) {}

  get watches(): Watch[] {
    return [...this.#watches.values()];
  }

  /** The names of the watches, for people. */
  get names(): string[] {
    return [...this.#watches.keys()];
  }

  start(): void {
    this.#watch('CopySet', this.world.service, refTo('CopySet'), {
      onList: (all) => {
        this.#sets.clear();
        for (const set of all) this.#sets.set(set.metadata.name, set);
        this.#configure();
      },
      onChange: ({ before, after }) => {
        if (after) this.#sets.set(after.metadata.name, after);
        else this.#sets.delete((before as Stored).metadata.name);
        this.#configure();
      },
    });
  }

  stop(): void {
    this.inventory.onChange = () => {};
    for (const watch of this.watches) watch.stop();
  }

  #watch(name: string, cluster: Cluster, { apiVersion, kind }: Plan['kind'], reader: Reader): void {
    const watch = new Watch(
      this.world,
      cluster,
      { apiVersion, kind: kind as Kind },
      {
        ...reader,
        onList: (all, version) => {
          reader.onList(all, version);
          this.onNews();
        },
      },
    );
    this.#watches.set(name, watch);
    watch.start();
  }

  #configure(): void {
    const { inventory, world } = this;
    const catalog = new Catalog(identity, [...this.#sets.values()], undefined);
    inventory.configure(catalog);

    const wanted = new Map<string, (name: string) => void>();
    for (const plan of catalog.plans().values()) {
      const { kind, sourcePaths, copyPaths, returnable } = plan;
      const of = `${kind.kind} ${kind.apiVersion}`;
      wanted.set(`source ${of} [${sourcePaths}]`, (name) =>
        this.#watch(name, world.source, kind, sourceReader(inventory, plan)),
      );
      wanted.set(`service ${of} [${copyPaths}]${returnable ? ' returnable' : ''}`, (name) =>
        this.#watch(name, world.service, kind, serviceReader(inventory, plan)),
      );
      if (kind.kind !== 'Database') continue;
      wanted.set(`the CRD of ${of}`, (name) =>
        this.#watch(name, world.source, refTo('CustomResourceDefinition'), definitionReader(inventory, plan)),
      );
    }
    for (const [name, watch] of this.#watches) {
      if (wanted.has(name) || name === 'CopySet') continue;
      this.#watches.delete(name);
      watch.stop();
    }
    for (const [name, start] of wanted) if (!this.#watches.has(name)) start(name);
    this.onNews();
  }
}
