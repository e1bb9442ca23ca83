import { sourceKeys } from '@kascade/api';
import type { Manifest } from '@kascade/kube';
import { pause } from '@kascade/runtime';
import { installDefinitions } from '@kascade/sandbox';
import { definition } from '../manifests.ts';
import type { Stage } from '../stage.ts';
import type { Pace } from './pace.ts';
import { Random } from './random.ts';
import { type Content, componentKind, GRACE_MS, policies, stackIn, stackNamespaces, stackSet } from './terms.ts';
import type { Writer } from './writer.ts';

const POLL_MS = 400;
const LONGEST_IDLE_MS = 3000;
/** Longer than a burst of deletions takes to settle. */
const STRAGGLE_MS = 3000;

function componentDefinition(): Manifest {
  const crd = definition(componentKind.kind, 'Namespaced', componentKind.apiVersion.split('/')[0]);
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return { ...crd, spec: { ...(crd.spec as object), versions: [{ name: 'v1', served: true, storage: true, schema }] } };
}

/** Users who each bring up a stack of objects and tear it down, in any order, again and again under the same names. */
export class StackLoad {
  constructor(
    private readonly stage: Stage,
    private readonly writer: Writer,
    private readonly pace: Pace,
  ) {}

  async install(): Promise<void> {
    const { source, service } = this.stage;
    await Promise.all([source, service].map(({ client }) => installDefinitions(client, [componentDefinition()])));
    await this.stage.applySet('stacks', stackSet);
  }

  /** Until the pace's signal aborts. A stack is left whole, or wholly deleted. */
  async run(seed: number): Promise<void> {
    await Promise.all(stackNamespaces.map((namespace, user) => this.#act(seed, namespace, user)));
  }

  async #act(seed: number, namespace: string, user: number): Promise<void> {
    const { writer, pace } = this;
    const { source, service } = this.stage;

    for (let count = 0; !pace.signal.aborted; count++) {
      const life = `${namespace}-${count}`;
      const random = new Random(seed, life);
      const stack = stackIn(namespace).map(({ metadata, ...kind }) => {
        const annotations = { ...metadata.annotations, [sourceKeys.propagation]: random.pick(Object.keys(policies)) };
        return { ...kind, metadata: { ...metadata, annotations }, data: { life, revision: '0' } };
      });

      for (const member of random.shuffled(stack)) await writer.write(() => source.client.create(member));
      await this.#untilEach(stack, async (it) => ((await service.get(it))?.data as Content | undefined)?.life === life);
      await pace.idle(random, LONGEST_IDLE_MS);
      if (pace.signal.aborted) return;

      const straggler = random.chance(0.3) ? random.pick(stack) : undefined;
      for (const member of random.shuffled(stack)) {
        if (member === straggler) await pause(STRAGGLE_MS, pace.signal);
        await writer.write(() => source.delete(member));
      }
      await this.#untilEach(stack, async (it) => !(await source.get(it)));

      // Every other time it returns without waiting for its copies to go: at once, or about as their time comes.
      const returns = (count + user) % 2 === 0;
      if (returns) await pace.idle(random, 1.5 * GRACE_MS);
      else await this.#untilEach(stack, async (it) => !(await service.get(it)));
    }
  }

  /** It has no patience to run out of, so that every source is deleted with a copy of its own. */
  async #untilEach(stack: Manifest[], passes: (member: Manifest) => Promise<boolean>): Promise<void> {
    const { signal } = this.pace;
    for (const member of stack) {
      // A read fails while its server is down.
      while (!signal.aborted && !(await passes(member).catch(() => false))) await pause(POLL_MS, signal);
    }
  }
}
