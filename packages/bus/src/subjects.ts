import { digest, type JournalEvent, type ObjectRef, objectOf } from '@kascade/api';

/** `journal` has every event and is also the work queue. `deletions` has the Outcomes that must outlast it. */
export type StreamName = 'journal' | 'deletions' | 'configurations';

/** The queues, each named for the service that works it off. */
export const queues = { policy: 'observation', executor: 'decision' } as const;
export type Queue = keyof typeof queues;

/** The names on the bus of one agent. Stored streams use them: never change one. Users' text is only ever hashed. */
export class Subjects {
  readonly #agent: string;

  constructor(agent: string) {
    // An agent's name has no underscore, so two names never meet.
    this.#agent = agent.replaceAll('.', '_');
  }

  stream = (name: StreamName): string => `kascade_${this.#agent}_${name}`;
  all = (name: StreamName): string => `kascade.${this.#agent}.${name}.>`;
  inbox = (role: string): string => `kascade-inbox.${this.#agent}.${role}`;
  configuration = (hash: string): string => `kascade.${this.#agent}.configurations.${hash}`;
  unreadable = (): string => `kascade.${this.#agent}.journal.unreadable`;
  ofType = (stream: StreamName | '*', type: JournalEvent['type']): string =>
    `kascade.${this.#agent}.${stream}.${type}.>`;

  /** The events of one object. A part that is left out matches anything. */
  ofObject(
    stream: StreamName,
    type: string,
    { kind, workspace, namespace, name }: Partial<ObjectRef> & Pick<ObjectRef, 'name'>,
  ): string {
    const token = (text: string | undefined) => (text === undefined ? '*' : digest(text, 4));
    const object = [token(kind?.toLowerCase()), token(workspace), token(namespace), digest(name, 8)];
    return `kascade.${this.#agent}.${stream}.${type}.${object.join('.')}`;
  }

  ofEvent = (event: JournalEvent): string =>
    this.ofObject(event.type === 'outcome' && event.decision ? 'deletions' : 'journal', event.type, objectOf(event));
}
