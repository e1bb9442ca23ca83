import { type KindRef, markKeys, sourceKeys } from '@kascade/api';
import type { Fields, KubeObject, Manifest } from '@kascade/kube';
import { installDefinitions, waitFor } from '@kascade/sandbox';
import { agentWrites } from './audit.ts';
import { definition } from './manifests.ts';
import type { Stage } from './stage.ts';

/** A source with this label is not selected. */
const EXCLUDED = 'example.com/excluded';

/** Like Database, but only the service cluster insists that `spec.zone` stays. */
export const storeKind = { apiVersion: 'example.com/v1', kind: 'Store' };

export async function installStores({ source, service }: Stage): Promise<void> {
  const strict = definition(storeKind.kind);
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  await Promise.all([
    installDefinitions(source.client, [{ ...strict, spec: { ...(strict.spec as Fields), versions } }]),
    installDefinitions(service.client, [strict]),
  ]);
}

/** One set with a namespace to itself, both under the same name: the ground for a test of policy. */
export class Plot {
  private constructor(
    private readonly stage: Stage,
    readonly name: string,
    private readonly kinds: KindRef[],
  ) {}

  static async open(stage: Stage, spec: Fields = {}, kinds: KindRef[] = [storeKind]): Promise<Plot> {
    const plot = new Plot(stage, await stage.namespace(), kinds);
    await Promise.all([stage.service.makeNamespace(plot.name), plot.configure(spec)]);
    return plot;
  }

  /** Replaces the set's spec. */
  configure(spec: Fields, kinds = this.kinds): Promise<void> {
    const selector = { matchExpressions: [{ key: EXCLUDED, operator: 'DoesNotExist' }] };
    const resources = kinds.map((kind) => ({ ...kind, namespaces: [this.name], selector }));
    return this.stage.applySet(this.name, { resources, ...spec });
  }

  /** A Store with these sync options. Its size can change, and its zone cannot. */
  store(name: string, options?: string, spec: Fields = {}): Manifest {
    const annotations: Record<string, string> = options ? { [sourceKeys.syncOptions]: options } : {};
    return {
      ...storeKind,
      metadata: { name, namespace: this.name, annotations },
      spec: { zone: 'a', size: 1, ...spec },
    };
  }

  /** Applies a source, and returns its copy. */
  async copy(source: Manifest): Promise<KubeObject> {
    await this.stage.source.apply(source);
    return this.stage.service.until(source, (it) => it.metadata.annotations?.[markKeys.digest]);
  }

  /** Changes a source, and returns its copy once that holds other content than before. */
  async update(source: Manifest, cause = () => this.stage.source.apply(source) as Promise<unknown>) {
    const digestOf = (copy?: KubeObject) => copy?.metadata.annotations?.[markKeys.digest];
    const before = digestOf(await this.stage.service.get(source));
    await cause();
    return this.stage.service.until(source, (it) => digestOf(it) !== before);
  }

  /** Returns once the change has been decided on, whatever the answer. */
  async deselect(source: Manifest): Promise<void> {
    await this.stage.source.patch(source, { metadata: { labels: { [EXCLUDED]: 'true' } } });
    await waitFor(`${source.metadata.name} to be deselected`, async () => {
      const copy = await this.stage.service.get(source);
      return !copy || copy.metadata.annotations?.[markKeys.policy]?.includes(EXCLUDED);
    });
  }

  /** Removes a source without its finalizer being honoured. The set's resumption is left to the caller. */
  async vanish(source: Manifest): Promise<void> {
    await this.configure({ suspend: true });
    await this.stage.source.patch(source, { metadata: { finalizers: null } });
    await this.stage.source.delete(source);
  }

  /** Makes a Deployment's copy refuse an apply of the strategy Recreate: an apply cannot remove another's field. */
  async pinRollingUpdate({ apiVersion, kind, metadata: { name, namespace } }: Manifest): Promise<void> {
    const spec = { strategy: { rollingUpdate: { maxSurge: '25%' } } };
    await this.stage.service.apply({ apiVersion, kind, metadata: { name, namespace }, spec });
  }

  /** Waits until the copy is gone, held or retained, and says which. */
  fate(source: Manifest): Promise<string> {
    return waitFor(`the fate of ${source.metadata.name}`, async () => {
      const copy = await this.stage.service.get(source);
      if (!copy) return 'deleted';
      return copy.metadata.labels?.[markKeys.heldLabel] ? 'held' : copy.metadata.labels?.[markKeys.stateLabel];
    });
  }

  /** Waits for these counts in the set's status. */
  async counts(expected: Record<string, number>): Promise<void> {
    await this.stage.service.until(this.stage.set(this.name), ({ status }) =>
      Object.entries(expected).every(([name, count]) => (status as Fields)[name] === count),
    );
  }

  /** The agent's DELETEs (`delete`) or PUTs (`update`) of a copy, as the server's audit log has them. */
  sent = (verb: 'delete' | 'update', { metadata }: Manifest) =>
    agentWrites(this.stage.servers.service, this.name).filter(
      (entry) => entry.verb === verb && entry.objectRef?.name === metadata.name,
    );
}
