import { randomBytes } from 'node:crypto';
import { type Client, eventManifest } from '@kascade/kube';
import type { Logger } from '@kascade/runtime';

/** The first four are api-syncagent's. */
const TYPES = {
  AddingResourceSchemas: 'Normal',
  RemovingResourceSchemas: 'Warning',
  AddingPermissionClaims: 'Normal',
  ReconcilingError: 'Warning',
  UnknownField: 'Warning',
  SyncStopped: 'Warning',
} as const;

type Reason = keyof typeof TYPES;
type About = Parameters<typeof eventManifest>[0]['about'];

/** An Event expires after an hour. */
const REPEAT_EVERY_MS = 30 * 60_000;

/** Raises Events, and logs them. One that cannot be written fails nothing. */
export class Events {
  readonly #raisedAt = new Map<string, number>();

  constructor(private readonly log: Logger) {}

  async raise(client: Client, about: About, reason: Reason, message: string): Promise<void> {
    const type = TYPES[reason];
    this.log[type === 'Warning' ? 'warn' : 'info']({ kind: about.kind, name: about.name, reason }, message);
    const name = `${about.name.slice(0, 200).replace(/[.-]+$/, '')}.${randomBytes(8).toString('hex')}`;
    await client
      .create(eventManifest({ name, about, type, reason, message, component: 'kascade-publisher' }))
      .catch((error) => this.log.warn({ error: String(error) }, 'cannot raise an Event'));
  }

  /** For a state that each pass finds again. */
  async remind(client: Client, about: About, reason: Reason, message: string): Promise<void> {
    for (const [key, at] of this.#raisedAt) if (Date.now() - at > REPEAT_EVERY_MS) this.#raisedAt.delete(key);
    const key = `${about.uid} ${reason} ${message}`;
    if (this.#raisedAt.has(key)) return;
    this.#raisedAt.set(key, Date.now());
    await this.raise(client, about, reason, message);
  }
}
