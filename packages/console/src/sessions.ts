import { createHash, randomBytes } from 'node:crypto';

const newSecret = () => randomBytes(24).toString('base64url');

/** Secrets are compared by digest, so the time that a comparison takes says nothing about them. */
const digestOf = (secret: string) => createHash('sha256').update(secret).digest('hex');

/** Trades one-time tokens for sessions, which last as long as the process. One token is valid at a time. */
export class Sessions {
  readonly #sessions = new Set<string>();
  #token = newSecret();

  get token(): string {
    return this.#token;
  }

  /** Returns a session's secret, and replaces the token. Undefined if this is not the token. */
  open(token: string): string | undefined {
    if (digestOf(token) !== digestOf(this.#token)) return undefined;
    this.#token = newSecret();
    const session = newSecret();
    this.#sessions.add(digestOf(session));
    return session;
  }

  has(session: string): boolean {
    return this.#sessions.has(digestOf(session));
  }
}
