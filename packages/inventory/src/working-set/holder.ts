import type { KubeObject } from '@kascade/kube';
import type { ServiceObject } from '../objects/describe-copy.ts';
import type { State, Store } from '../store/state.ts';
import type { Writer } from '../store/writer.ts';
import type { Name, Space } from './sieve.ts';

/** The working set, as the criteria of both sides see it. */
export interface Holder {
  state: State;
  writer: Writer;
  holdsTenant(tenant: Space): boolean;
  /** Told of every object, whether it is held or not. */
  noteSource(store: Store, name: Name, object: KubeObject): void;
  noteServiceObject(store: Store, object: ServiceObject): void;
}
