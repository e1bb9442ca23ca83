import { type CopySetSpec, type CopySetStatus, markKeys } from '@kascade/api';
import { Clock, EPOCH } from './clock.ts';
import { Cluster } from './cluster.ts';
import { identity, type Stored } from './kinds.ts';
import { Random } from './random.ts';

export type StoredSet = Stored & { spec: CopySetSpec; status?: CopySetStatus };

export const labelOf = (object: Stored | undefined, key: string) => object?.metadata.labels?.[key];
export const annotationOf = (object: Stored | undefined, key: string) => object?.metadata.annotations?.[key];
export const isCopy = (object: Stored | undefined): object is Stored =>
  labelOf(object, markKeys.setLabel) !== undefined;

/** Both clusters, and what has happened to them. A copy has its source's namespace and name. */
export class World {
  readonly clock = new Clock();
  readonly random: Random;
  readonly source = new Cluster(this.clock, () => String(++this.revision));
  readonly service = new Cluster(this.clock, () => String(++this.revision));
  /** Counts the writes to both clusters, so that their resourceVersions can be compared. */
  revision = 1;
  /** By name: the revision at which a source was last removed. */
  readonly goneAt = new Map<string, number>();
  readonly log: string[] = [];

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  note(line: string): void {
    this.log.push(`${((this.clock.now - EPOCH) / 1000).toFixed(2).padStart(8)}s ${line}`);
  }

  sets(): StoredSet[] {
    return this.service.all('CopySet') as StoredSet[];
  }

  /** The set that a copy is linked to. */
  setOf(copy: Stored): StoredSet | undefined {
    const name = labelOf(copy, markKeys.setLabel) ?? '';
    return this.service.get('CopySet', identity.agentNamespace, name) as StoredSet | undefined;
  }

  copies(): Stored[] {
    return this.service.all().filter(isCopy);
  }

  copyOf(source: Stored): Stored | undefined {
    const found = this.service.at(source);
    return isCopy(found) ? found : undefined;
  }
}
