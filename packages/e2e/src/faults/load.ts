import { setTimeout as sleep } from 'node:timers/promises';
import { markKeys, sourceKeys } from '@kascade/api';
import { hasCode, type Manifest, type Metadata, runReflector } from '@kascade/kube';
import { pause } from '@kascade/runtime';
import { configMap, configMapKind } from '../manifests.ts';
import type { Stage } from '../stage.ts';
import { Random } from './random.ts';
import { keyOf, namespaces, policies, syncOptions } from './terms.ts';

const PATIENCE_MS = 30_000;
const RETRY_MS = 250;

const optionChoices = [...Array<null>(11).fill(null), ...Object.values(syncOptions), syncOptions.confirm];
const propagationChoices = [null, null, ...Object.keys(policies)];

/** Users who each make a source, edit it, annotate it and delete it, again and again and often under one name. */
export class Load {
  /** Copies that were seen to go after their source was deleted. Some go unseen, while a server is down. */
  deletions = 0;
  #copies = new Map<string, Metadata>();
  readonly #deleted = new Set<string>();
  readonly #writing = new Set<Promise<unknown>>();
  readonly #interruptions = new Set<Promise<unknown>>();

  constructor(
    private readonly stage: Stage,
    private readonly signal: AbortSignal,
  ) {}

  /** Until the signal aborts. Sources that are live then stay. */
  async run(seed: number, users: number): Promise<void> {
    const copies = runReflector({
      client: this.stage.service.client,
      collection: configMapKind,
      metadataOnly: true,
      signal: this.signal,
      reduce: ({ metadata }) => metadata,
      onList: (all) => {
        this.#copies = new Map(all.map((copy) => [keyOf(copy), copy]));
      },
      onPut: (copy) => this.#copies.set(keyOf(copy), copy),
      onRemove: (copy) => {
        this.#copies.delete(keyOf(copy));
        if (this.#deleted.delete(keyOf(copy))) this.deletions++;
      },
      onTrouble() {},
    });
    await Promise.all([copies, ...Array.from({ length: users }, (_, user) => this.#act(seed, user))]);
  }

  /** A server audits a write after making it. So it is killed between the load's writes, and none goes unrecorded. */
  async betweenWrites(kill: () => Promise<void>): Promise<void> {
    const interruption = Promise.allSettled(this.#writing).then(kill);
    this.#interruptions.add(interruption);
    await interruption.finally(() => this.#interruptions.delete(interruption));
  }

  async #act(seed: number, user: number): Promise<void> {
    const namespace = namespaces[user % namespaces.length];
    let name = '';
    for (let count = 0; !this.signal.aborted; count++) {
      const life = `u${user}-${count}`;
      const random = new Random(seed, life);
      const copy = () => this.#copies.get(keyOf({ namespace, name }));
      const lasts = () => copy()?.labels?.[markKeys.stateLabel] ?? copy()?.labels?.[markKeys.heldLabel];
      if (name && random.chance(0.7)) await this.#soon(() => !copy() || lasts(), PATIENCE_MS / 2);
      else name = life;
      // A source in the place of a retained copy never gets one of its own, so few take that name.
      if (lasts() && random.chance(0.7)) name = life;
      const annotations = Object.fromEntries(
        Object.entries(annotationsBy(random)).flatMap(([key, value]) => (value ? [[key, value]] : [])),
      );
      const source = configMap({ namespace, name, annotations }, { life, revision: '0' });
      const create = () => this.#write(() => this.stage.source.client.create(source));
      if (await this.#soon(create, 2000)) await this.#live(source, annotations[sourceKeys.syncOptions], random);
      else name = '';
    }
  }

  async #live(source: Manifest, firstOptions: string | undefined, random: Random): Promise<void> {
    const key = keyOf(source.metadata);
    let options: string | null | undefined = firstOptions;
    const patch = (body: Record<string, unknown>) => this.#write(() => this.stage.source.patch(source, body));
    const annotate = () => {
      const annotations = annotationsBy(random);
      options = annotations[sourceKeys.syncOptions];
      return patch({ metadata: { annotations } });
    };
    // Half of all writes follow the last one so closely that they race with the agent's response to it.
    const idle = () => pause(random.chance(0.5) ? random.between(0, 80) : random.between(0, 12_000), this.signal);

    if (random.chance(0.9)) await this.#soon(() => this.#copies.has(key), PATIENCE_MS);
    for (let revision = 1; random.chance(0.6); revision++) {
      await idle();
      await (random.chance(0.5) ? annotate() : patch({ data: { revision: String(revision) } }));
    }
    await idle();
    if (this.signal.aborted) return;
    this.#deleted.add(key);
    await this.#write(() => this.stage.source.delete(source));

    if (random.chance(0.25)) await sleep(random.between(0, 80)).then(annotate);
    if (options === syncOptions.confirm && random.chance(0.85)) await this.#answerHold(source, random, annotate);
    if (random.chance(options === syncOptions.confirm ? 0.2 : 0.02)) await patch({ metadata: { finalizers: null } });
  }

  async #answerHold(source: Manifest, random: Random, reconsider: () => Promise<unknown>): Promise<void> {
    const holdOn = () => this.#copies.get(keyOf(source.metadata))?.annotations?.[markKeys.hold];
    const hold = await this.#soon(holdOn, PATIENCE_MS / 3);
    await pause(random.between(0, 2000), this.signal);
    if (random.chance(0.2)) await reconsider();
    else if (hold)
      await this.#write(() => this.stage.service.annotate(source, { [markKeys.approved]: JSON.parse(hold).id }));
  }

  /** Tries until the attempt gives something, for at most that long. */
  async #soon<Value>(attempt: () => Value | Promise<Value>, ms: number): Promise<Value> {
    for (const started = Date.now(); ; await sleep(RETRY_MS / 2)) {
      const value = await attempt();
      if (value || this.signal.aborted || Date.now() - started > ms) return value;
    }
  }

  /** Repeats a write until a server answers it. False if the object has gone, or its name is still taken. */
  async #write(send: () => Promise<unknown>): Promise<boolean> {
    for (const started = Date.now(); ; await sleep(RETRY_MS)) {
      while (this.#interruptions.size > 0) await Promise.allSettled(this.#interruptions);
      const writing = send();
      this.#writing.add(writing);
      try {
        await writing;
        return true;
      } catch (error) {
        if (hasCode(error, 404, 409)) return false;
        if (Date.now() - started > 10 * PATIENCE_MS) throw error;
      } finally {
        this.#writing.delete(writing);
      }
    }
  }
}

const annotationsBy = (random: Random) => ({
  [sourceKeys.syncOptions]: random.pick(optionChoices),
  [sourceKeys.propagation]: random.pick(propagationChoices),
});
