import { markKeys, sourceKeys } from '@kascade/api';
import type { Fields, KubeObject, Manifest, Metadata } from '@kascade/kube';
import { waitFor } from '@kascade/sandbox';
import { agentWrites } from './audit.ts';
import type { Named } from './cluster.ts';
import { configMap, database, secret } from './manifests.ts';
import type { Stage } from './stage.ts';

export const withOptions = (value: string) => ({ annotations: { [sourceKeys.syncOptions]: value } });

/** A namespace on a stage's source, and the steps that tests of deletion take in it. Its set has the same name. */
export class Tenant {
  private constructor(
    readonly stage: Stage,
    readonly namespace: string,
  ) {}

  static async of(stage: Stage): Promise<Tenant> {
    return new Tenant(stage, await stage.namespace());
  }

  /** Each of `resources` is confined to this namespace. */
  applySet = (resources: Fields[], spec: Fields = {}, name = this.namespace): Promise<void> =>
    this.stage.applySet(name, { resources: resources.map((it) => ({ namespaces: [this.namespace], ...it })), ...spec });

  database = (name: string, spec?: Fields, metadata: Partial<Metadata> = {}): Manifest =>
    database({ name, namespace: this.namespace, ...metadata }, spec);
  secret = (name: string, metadata: Partial<Metadata> = {}, data?: Fields): Manifest =>
    secret({ name, namespace: this.namespace, ...metadata }, data);
  configMap = (name: string, metadata: Partial<Metadata> = {}): Manifest =>
    configMap({ name, namespace: this.namespace, ...metadata });

  /** Applies sources, and returns their copies. */
  copied = async (...sources: Manifest[]): Promise<KubeObject[]> => {
    for (const source of sources) await this.stage.source.apply(source);
    return Promise.all(sources.map((source) => this.stage.service.until(source)));
  };

  /** Deletes sources, and waits until they have gone. */
  remove = async (...sources: Named[]): Promise<void> => {
    for (const source of sources) await this.stage.source.delete(source);
    for (const source of sources) await this.stage.source.gone(source);
  };

  released = (source: Named): Promise<KubeObject> =>
    this.stage.source.until(source, ({ metadata }) => !metadata.finalizers?.length);

  /** Waits until a copy has this `kascade.dev/state`. */
  marked = (copy: Named, state: string | undefined): Promise<KubeObject> =>
    this.stage.service.until(copy, ({ metadata }) => metadata.labels?.[markKeys.stateLabel] === state);

  /** Waits until the set counts this many, such as `{ stray: 1 }`. */
  counts = (wanted: Record<string, number>, set = this.namespace): Promise<unknown> =>
    waitFor(`the set ${set} to count ${JSON.stringify(wanted)}`, async () => {
      const status: Fields = await this.stage.status(set);
      if (Object.entries(wanted).every(([field, count]) => status[field] === count)) return true;
      throw new Error(`its status is ${JSON.stringify(status)}`);
    });

  /** The names of what the agent has deleted in this namespace, in order. */
  deletions = (side: 'source' | 'service' = 'service'): (string | undefined)[] =>
    agentWrites(this.stage.servers[side], this.namespace)
      .filter(({ verb, responseStatus }) => verb === 'delete' && Number(responseStatus?.code) < 300)
      .toSorted((a, b) => a.requestReceivedTimestamp.localeCompare(b.requestReceivedTimestamp))
      .map(({ objectRef }) => objectRef?.name);
}
