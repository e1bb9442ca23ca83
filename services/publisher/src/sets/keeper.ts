import { copySetKind } from '@kascade/api';
import { type Client, hasCode, type KubeObject } from '@kascade/kube';
import type { ServiceFlags } from '@kascade/runtime';
import type { Events } from '../events.ts';
import { newSet, publishedResourcesOf, reasonToStop, type SetRequest, setPatch, setsOf } from './plan.ts';

/** The watcher writes a set's status, and operators its policy. */
const MAX_ATTEMPTS = 5;
const manager = { fieldManager: 'kascade-publisher' };

/** Creates and patches the sets of PublishedResources. It never deletes one. */
export class SetKeeper {
  #sets: KubeObject[] = [];

  constructor(
    private readonly service: Client,
    private readonly events: Events,
    private readonly flags: Pick<ServiceFlags, 'agent' | 'agentNamespace'>,
  ) {}

  /** The PublishedResources that had a set at the last read. */
  get served(): Set<string> {
    return publishedResourcesOf(this.#sets, this.flags.agent);
  }

  async read(): Promise<void> {
    this.#sets = await this.service.list({ ...copySetKind, namespace: this.flags.agentNamespace });
  }

  async keep(request: SetRequest, { create }: { create: boolean }): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        const sets = setsOf(request.publishedResource, this.#sets, this.flags.agent);
        if (sets.length === 0 && create) await this.service.create(newSet(request, this.#sets, this.flags), manager);
        for (const set of sets) await this.#update(set, request);
        return;
      } catch (error) {
        if (!hasCode(error, 404, 409) || attempt === MAX_ATTEMPTS) throw error;
        await this.read();
      }
    }
  }

  async #update(set: KubeObject, request: SetRequest): Promise<void> {
    const patch = setPatch(set, request, this.flags.agent);
    if (!patch) return;
    const { name, namespace, uid } = set.metadata;
    await this.service.patch({ ...copySetKind, namespace, name }, patch, manager);
    const reason = reasonToStop(set, request.wish);
    if (!reason) return;
    const message = `Stopped syncing, as ${reason}. Every copy is retained, and every source released.`;
    await this.events.raise(this.service, { ...copySetKind, namespace, name, uid }, 'SyncStopped', message);
  }
}
