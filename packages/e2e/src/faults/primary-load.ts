import { sourceKeys } from '@kascade/api';
import type { Fields, KubeObject } from '@kascade/kube';
import { pause } from '@kascade/runtime';
import { secretKind } from '../manifests.ts';
import type { Stage } from '../stage.ts';
import { PATIENCE_MS, type Pace } from './pace.ts';
import { Random } from './random.ts';
import type { SetEditor } from './set-editor.ts';
import { keyOf, primaryNamespaces, syncOptions } from './terms.ts';
import type { Writer } from './writer.ts';

/** With this many, a password is at times shared, and at times used by nobody. */
const passwords = ['password-0', 'password-1', 'password-2', 'password-3'];
const LASTING_PASSWORD = 'password-lasting';
const RECREATE = { [sourceKeys.syncOptions]: syncOptions.recreate };
const USERS_PER_NAMESPACE = 3;
const LONGEST_IDLE_MS = 8000;
const OPERATOR_POLL_MS = 400;

const secretData = (text: string) => ({ revision: btoa(text) });

/** Users whose primaries refer to shared Secrets, and the operator that gives each primary's copy a Secret of its own. */
export class PrimaryLoad {
  #copies = new Set<string>();

  constructor(
    private readonly stage: Stage,
    private readonly writer: Writer,
    private readonly editor: SetEditor,
    private readonly pace: Pace,
  ) {}

  /**
   * Makes the passwords, and in each namespace a primary that nobody touches, with a password to itself. So every
   * fault meets a copy that must stay, and a Secret that has just one user.
   */
  async install(): Promise<void> {
    const { source, service } = this.stage;
    const inNamespace = async (namespace: string) => {
      const password = (name: string) => ({ ...secretKind, metadata: { namespace, name }, data: secretData('0') });
      const primary = {
        ...this.editor.kind,
        metadata: { namespace, name: 'primary-lasting', annotations: RECREATE },
        data: { life: 'lasting', revision: '0', password: LASTING_PASSWORD },
      };
      for (const object of [...[...passwords, LASTING_PASSWORD].map(password), primary])
        await source.client.create(object);
      await Promise.all([primary, password(LASTING_PASSWORD)].map((it) => service.until(it)));
    };
    await Promise.all(primaryNamespaces.map(inNamespace));
  }

  /** Until the pace's signal aborts. Passwords are edited, and never deleted. */
  async run(seed: number): Promise<void> {
    const usersIn = (namespace: string) =>
      Array.from({ length: USERS_PER_NAMESPACE }, (_, user) => this.#act(seed, namespace, user));
    await Promise.all(primaryNamespaces.flatMap(usersIn));
  }

  /** The operator on the service cluster. It outlasts the users, since deletions wait for it. */
  async operate(seed: number, signal: AbortSignal): Promise<void> {
    const random = new Random(seed, 'operator');
    for (; !signal.aborted; await pause(OPERATOR_POLL_MS, signal)) {
      // The list fails while the server is down.
      const copies = await this.stage.service.client.list(this.editor.kind).catch(() => undefined);
      if (!copies) continue;
      this.#copies = new Set(copies.map(({ metadata }) => keyOf(metadata)));
      await Promise.all(copies.map((copy) => this.#reconcile(copy, random)));
    }
  }

  async #reconcile({ metadata, status }: KubeObject, random: Random): Promise<void> {
    const { namespace, name, uid, resourceVersion, deletionTimestamp } = metadata;
    const patch = (finalizers: string[] | null, more?: Fields) =>
      this.writer.write(() =>
        this.stage.service.patch(
          { ...this.editor.kind, namespace, name },
          { metadata: { resourceVersion, finalizers }, ...more },
        ),
      );
    if (deletionTimestamp) {
      if (random.chance(0.3)) await patch(null);
    } else if (!status) {
      const connection = `connection-${uid}`;
      const ownerReferences = [{ ...this.editor.kind, name, uid }];
      const secret = {
        ...secretKind,
        metadata: { namespace, name: connection, ownerReferences },
        data: secretData(uid),
      };
      await this.writer.write(() => this.stage.service.client.create(secret));
      await patch(['example.com/operator'], { status: { connection } });
    }
  }

  /** One user's primary comes back under the same name, again and again. */
  async #act(seed: number, namespace: string, user: number): Promise<void> {
    const { writer, pace, editor } = this;
    const { source } = this.stage;
    const place = { namespace, name: `primary-${user}` };
    const target = () => ({ ...editor.kind, ...place });

    for (let count = 0; !pace.signal.aborted; count++) {
      const life = `${keyOf(place)}-${count}`;
      const random = new Random(seed, life);
      const annotations = random.chance(0.5) ? RECREATE : {};
      const primary = {
        metadata: { ...place, annotations },
        data: { life, revision: '0', password: random.pick(passwords) },
      };
      const create = () => writer.write(() => source.client.create({ ...editor.kind, ...primary }));
      if (!(await pace.soon(create, PATIENCE_MS))) continue;
      await pace.soon(() => this.#copies.has(keyOf(place)), PATIENCE_MS);

      for (let revision = 1; random.chance(0.5); revision++) {
        await pace.idle(random, LONGEST_IDLE_MS);
        const password = random.pick(passwords);
        if (random.chance(0.25))
          await writer.write(() =>
            source.patch({ ...secretKind, namespace, name: password }, { data: secretData(`${life}-${revision}`) }),
          );
        else await writer.write(() => source.patch(target(), { data: { revision: String(revision), password } }));
      }
      await pause(random.between(0, LONGEST_IDLE_MS), pace.signal);
      if (pace.signal.aborted) return;
      await writer.write(() => source.delete(target()));
      await pace.soon(() => !this.#copies.has(keyOf(place)), PATIENCE_MS);
    }
  }
}
