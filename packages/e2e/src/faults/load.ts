import { setTimeout as sleep } from 'node:timers/promises';
import { markKeys, sourceKeys } from '@kascade/api';
import { type Manifest, type Metadata, runReflector } from '@kascade/kube';
import { pause } from '@kascade/runtime';
import { configMap, configMapKind } from '../manifests.ts';
import type { Stage } from '../stage.ts';
import { PATIENCE_MS, type Pace } from './pace.ts';
import { Random } from './random.ts';
import { keyOf, namespaces, policies, syncOptions } from './terms.ts';
import type { Writer } from './writer.ts';

const WRONG_ID = '0123456789abcdef';

const optionChoices = [...Array<null>(11).fill(null), ...Object.values(syncOptions), syncOptions.confirm];
const propagationChoices = [null, null, ...Object.keys(policies)];

/** Users who each make a source, edit it, annotate it and delete it, again and again and often under one name. */
export class Load {
  /** Copies that were seen to go after their source was deleted. Some go unseen, while a server is down. */
  deletions = 0;
  #copies = new Map<string, Metadata>();
  readonly #deleted = new Set<string>();

  constructor(
    private readonly stage: Stage,
    private readonly writer: Writer,
    private readonly pace: Pace,
  ) {}

  /** Until the pace's signal aborts. Sources that are live then stay. */
  async run(seed: number, users: number): Promise<void> {
    await Promise.all(Array.from({ length: users }, (_, user) => this.#act(seed, user)));
  }

  /** Follows the copies, and approves what the budget holds. It outlasts the users, since deletions wait for it. */
  async operate(seed: number, signal: AbortSignal): Promise<void> {
    const copies = runReflector({
      client: this.stage.service.client,
      collection: configMapKind,
      metadataOnly: true,
      signal,
      reduce: ({ metadata }) => metadata,
      onList: (all) => {
        this.#copies = new Map(all.map((copy) => [keyOf(copy), copy]));
      },
      onPut: (copy) => this.#copies.set(keyOf(copy), copy),
      onRemove: ({ metadata: copy }) => {
        this.#copies.delete(keyOf(copy));
        if (this.#deleted.delete(keyOf(copy))) this.deletions++;
      },
      onTrouble() {},
    });
    await Promise.all([copies, this.#approveBudgetHolds(new Random(seed, 'approver'), signal)]);
  }

  async #approveBudgetHolds(random: Random, signal: AbortSignal): Promise<void> {
    for (; !signal.aborted; await pause(random.between(100, 1000), signal)) {
      const approvals = [...this.#copies.values()].map(({ namespace, name, annotations = {} }) => {
        const { id, budget } = JSON.parse(annotations[markKeys.hold] ?? '{}');
        return budget && annotations[markKeys.approved] !== id && this.#approve(configMap({ namespace, name }), id);
      });
      await Promise.all(approvals);
    }
  }

  #approve(copy: Manifest, id: string): Promise<boolean> {
    return this.writer.write(() => this.stage.service.annotate(copy, { [markKeys.approved]: id }));
  }

  async #act(seed: number, user: number): Promise<void> {
    const namespace = namespaces[user % namespaces.length];
    let name = '';
    for (let count = 0; !this.pace.signal.aborted; count++) {
      const life = `u${user}-${count}`;
      const random = new Random(seed, life);
      const copy = () => this.#copies.get(keyOf({ namespace, name }));
      const lasts = () => copy()?.labels?.[markKeys.stateLabel] ?? copy()?.labels?.[markKeys.heldLabel];
      if (name && random.chance(0.7)) await this.pace.soon(() => !copy() || lasts(), PATIENCE_MS / 2);
      else name = life;
      // A source in the place of a retained copy never gets one of its own, so few take that name.
      if (lasts() && random.chance(0.7)) name = life;
      const annotations = Object.fromEntries(
        Object.entries(annotationsBy(random)).flatMap(([key, value]) => (value ? [[key, value]] : [])),
      );
      const source = configMap({ namespace, name, annotations }, { life, revision: '0' });
      const create = () => this.writer.write(() => this.stage.source.client.create(source));
      if (await this.pace.soon(create, 2000)) await this.#live(source, annotations[sourceKeys.syncOptions], random);
      else name = '';
    }
  }

  async #live(source: Manifest, firstOptions: string | undefined, random: Random): Promise<void> {
    const key = keyOf(source.metadata);
    let options: string | null | undefined = firstOptions;
    const patch = (body: Record<string, unknown>) => this.writer.write(() => this.stage.source.patch(source, body));
    const annotate = () => {
      const annotations = annotationsBy(random);
      options = annotations[sourceKeys.syncOptions];
      return patch({ metadata: { annotations } });
    };
    const idle = () => this.pace.idle(random, 12_000);

    if (random.chance(0.9)) await this.pace.soon(() => this.#copies.has(key), PATIENCE_MS);
    for (let revision = 1; random.chance(0.6); revision++) {
      await idle();
      await (random.chance(0.5) ? annotate() : patch({ data: { revision: String(revision) } }));
    }
    await idle();
    if (this.pace.signal.aborted) return;
    this.#deleted.add(key);
    await this.writer.write(() => this.stage.source.delete(source));

    if (random.chance(0.25)) await sleep(random.between(0, 80)).then(annotate);
    if (options === syncOptions.confirm && random.chance(0.85)) await this.#answerHold(source, random, annotate);
    if (random.chance(options === syncOptions.confirm ? 0.2 : 0.02)) await patch({ metadata: { finalizers: null } });
  }

  async #answerHold(source: Manifest, random: Random, reconsider: () => Promise<unknown>): Promise<void> {
    const holdOn = () => this.#copies.get(keyOf(source.metadata))?.annotations?.[markKeys.hold];
    const hold = await this.pace.soon(holdOn, PATIENCE_MS / 3);
    await pause(random.between(0, 2000), this.pace.signal);
    if (random.chance(0.2)) await reconsider();
    else if (hold) await this.#approve(source, random.chance(0.1) ? WRONG_ID : JSON.parse(hold).id);
  }
}

const annotationsBy = (random: Random) => ({
  [sourceKeys.syncOptions]: random.pick(optionChoices),
  [sourceKeys.propagation]: random.pick(propagationChoices),
});
