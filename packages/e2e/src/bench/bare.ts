import { readFileSync } from 'node:fs';
import { Agent, type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import type { Side } from '../servers.ts';

/** The least that a client can be: kept-alive connections, and no parsing of replies. Nothing of Kascade's is in it. */
export class Bare {
  readonly #agent: Agent;

  constructor(
    side: Pick<Side, 'tls'>,
    private readonly token: string,
  ) {
    // Node would name the pool by its certificate, at a cost on every request.
    const getName = ({ host, port }: RequestOptions) => `${host}:${port}`;
    this.#agent = Object.assign(new Agent({ keepAlive: true, ca: readFileSync(side.tls.certFile) }), { getName });
  }

  send(method: string, url: string, body?: object): Promise<string> {
    const data = body ? JSON.stringify(body) : '';
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(data),
    };
    return new Promise((resolve, reject) => {
      request(url, { method, headers, agent: this.#agent }, (reply) => {
        const check = (read: string) =>
          (reply.statusCode ?? 500) < 300 ? resolve(read) : reject(new Error(`${method} ${url}: ${read}`));
        text(reply).then(check, reject);
      })
        .on('error', reject)
        .end(data);
    });
  }

  /** The size of a collection, from a page of one. */
  async count(url: string): Promise<number> {
    const { items, metadata } = JSON.parse(await this.send('GET', `${url}?limit=1`));
    return items.length + (metadata.remainingItemCount ?? 0);
  }

  /** Lists a collection as any agent must at its start: in pages, and parsed. */
  async list(url: string): Promise<void> {
    for (let next = ''; ; ) {
      const { metadata } = JSON.parse(await this.send('GET', `${url}?limit=500&continue=${encodeURIComponent(next)}`));
      next = metadata.continue;
      if (!next) return;
    }
  }
}

export async function inParallel<Item>(
  items: Item[],
  concurrency: number,
  task: (item: Item) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: concurrency }, async () => {
      for (const item of queue) await task(item);
    }),
  );
}
