import type { CopySetSpec } from '@kascade/api';
import type { Sides } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { publishedResourceKind } from '@kascade/published';
import type { ServiceContext } from '@kascade/runtime';
import { Events } from './events.ts';
import { Provider } from './export/provider.ts';
import { isDisabled, type Publication, publicationOf, publishedSchemaOf, unknownFieldsOf } from './publication.ts';
import { publish } from './publish.ts';
import { KindGoneError, ServiceKinds } from './schema/service-kinds.ts';
import { convert } from './sets/convert.ts';
import { SetKeeper } from './sets/keeper.ts';
import type { Wish } from './sets/plan.ts';

/** How far one PublishedResource has got in a pass. An error ends its steps, and no other's. */
interface Progress {
  object: KubeObject;
  publication?: Publication;
  set?: CopySetSpec;
  error?: Error;
}

export interface PassResult {
  selected: string[];
  failing: string[];
}

const ageOf = ({ metadata }: KubeObject) => `${metadata.creationTimestamp} ${metadata.name}`;

function wishOf({ object, set, error }: Progress): Wish {
  if (isDisabled(object)) return { to: 'stop', because: 'its PublishedResource is disabled' };
  if (set && !error) return { to: 'sync', spec: set };
  return { to: 'stay', gone: error instanceof KindGoneError ? error.missing : undefined };
}

async function eachHealthy(all: Progress[], step: (progress: Progress) => Promise<void>): Promise<void> {
  for (const progress of all.filter(({ error }) => !error)) {
    await step(progress).catch((error: Error) => {
      progress.error = error;
    });
  }
}

/** Brings kcp and the sets in line with the PublishedResources. Each pass reads all that it acts on afresh. */
export class Reconciler {
  readonly #kinds: ServiceKinds;
  readonly #events: Events;
  readonly #keeper: SetKeeper;

  constructor(
    private readonly sides: Required<Sides>,
    private readonly context: Pick<ServiceContext, 'flags' | 'log' | 'signal'>,
  ) {
    this.#kinds = new ServiceKinds(sides.service);
    this.#events = new Events(context.log);
    this.#keeper = new SetKeeper(sides.service, this.#events, context.flags);
  }

  /** Throws if the PublishedResources cannot be listed: none then counts as deleted. */
  async pass(): Promise<PassResult> {
    const { flags, signal } = this.context;
    const listed = await this.sides.service.list(publishedResourceKind, {
      labelSelector: flags.publishedResourceSelector,
    });
    const all: Progress[] = listed
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .sort((a, b) => (ageOf(a) < ageOf(b) ? -1 : 1))
      .map((object) => ({ object }));

    await eachHealthy(all, async (progress) => {
      progress.publication = await publicationOf(progress.object, this.#kinds);
    });
    await this.#publish(all);
    signal.throwIfAborted();
    const keepsSets = !flags.disabledControllers?.includes('sync');
    if (keepsSets) await this.#keepSets(all);
    for (const progress of all) await this.#report(progress);
    if (keepsSets) await this.#stopOrphans(all);

    const namesOf = (some: Progress[]) => some.map(({ object }) => object.metadata.name);
    return { selected: namesOf(all), failing: namesOf(all.filter(({ error }) => error)) };
  }

  async #publish(all: Progress[]): Promise<void> {
    const { source, service, endpointSlice } = this.sides;
    const { flags } = this.context;
    const provider = await Provider.open(source, endpointSlice).catch((error: Error) => error);
    if (provider instanceof Error) return eachHealthy(all, () => Promise.reject(provider));

    const contenders = all.map(({ object, publication }) => ({
      name: object.metadata.name,
      wanted: publication?.schemaName,
      published: publishedSchemaOf(object),
    }));
    const publishing = { service, provider, events: this.#events, flags, contenders };
    await eachHealthy(all, async ({ publication }) => publication && publish(publication, publishing));
    if (flags.disabledControllers?.includes('sync')) return;
    // A related kind may be one that a later PublishedResource has just added.
    await eachHealthy(all, async (progress) => {
      if (progress.publication && !isDisabled(progress.object))
        progress.set = await convert(progress.publication, service, provider);
    });
  }

  async #keepSets(all: Progress[]): Promise<void> {
    await this.#keeper.read();
    for (const progress of all) {
      const publishedResource = progress.object.metadata.name;
      const keep = () =>
        this.#keeper.keep(
          { publishedResource, wish: wishOf(progress), error: progress.error?.message },
          { create: true },
        );
      await keep().catch(async (error: Error) => {
        progress.error = error;
        // If it was the new entry that was refused, the set can still show why. The Event does in any case.
        await keep().catch(() => {});
      });
    }
  }

  async #stopOrphans(all: Progress[]): Promise<void> {
    const orphans = this.#keeper.served;
    for (const { object } of all) orphans.delete(object.metadata.name);
    const wish: Wish = { to: 'stop', because: 'its PublishedResource is deleted, or no longer selected' };
    const results = await Promise.allSettled(
      [...orphans].map((publishedResource) => this.#keeper.keep({ publishedResource, wish }, { create: false })),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  async #report({ object, error }: Progress): Promise<void> {
    const { name, uid } = object.metadata;
    const remind = this.#events.remind.bind(this.#events, this.sides.service, { ...publishedResourceKind, name, uid });
    if (error) await remind('ReconcilingError', error.message);
    const unknown = unknownFieldsOf(object);
    if (unknown) await remind('UnknownField', `This version of Kascade ignores a field: ${unknown}`);
  }
}
