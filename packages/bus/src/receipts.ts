import { createInbox, type Msg, type NatsConnection, type Subscription } from 'nats';

const TIMEOUT_MS = 5000;

interface Pending {
  subject: string;
  settle(problem?: string): void;
}

/** Why a reply does not confirm that the message is stored. */
function problemOf(reply: Msg): string | undefined {
  if (reply.headers?.code === 503) return 'no stream yet; the policy service makes the streams';
  try {
    const { error, stream } = reply.json<{ error?: { description: string }; stream?: string }>();
    return error?.description ?? (stream ? undefined : 'the reply names no stream');
  } catch {
    return 'the reply is not valid JSON';
  }
}

/**
 * Publishes to streams, and waits for their receipts. The client's own way to do that builds an Error, with its stack,
 * for each message that succeeds.
 */
export class Receipts {
  readonly #pending = new Map<string, Pending>();
  readonly #inbox: string;
  #subscription?: Subscription;
  #count = 0;

  constructor(
    private readonly connection: NatsConnection,
    inboxPrefix: string,
  ) {
    this.#inbox = createInbox(inboxPrefix);
  }

  /** Resolves once the message is stored. */
  publish(subject: string, data: string | Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      const reply = `${this.#inbox}.${this.#count++}`;
      const settle = (problem?: string) => {
        clearTimeout(timer);
        this.#pending.delete(reply);
        if (problem === undefined) resolve();
        else reject(new Error(`cannot publish to NATS: ${problem}`));
      };
      const timer = setTimeout(settle, TIMEOUT_MS, `no answer within ${TIMEOUT_MS / 1000} s`);
      this.#pending.set(reply, { subject, settle });
      try {
        this.#listen();
        this.connection.publish(subject, data, { reply });
      } catch (error) {
        settle((error as Error).message);
      }
    });
  }

  /** No receipt will come for the messages on this subject, or for any. */
  fail(problem: string, subject?: string): void {
    for (const pending of this.#pending.values()) {
      if (subject === undefined || pending.subject === subject) pending.settle(problem);
    }
  }

  /** A subscription that the server has refused is closed, and is tried again. */
  #listen(): void {
    if (this.#subscription && !this.#subscription.isClosed()) return;
    this.#subscription = this.connection.subscribe(`${this.#inbox}.*`, {
      callback: (error, reply) =>
        error ? this.fail(error.message) : this.#pending.get(reply.subject)?.settle(problemOf(reply)),
    });
  }
}
