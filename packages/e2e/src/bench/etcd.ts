import { inParallel } from './bare.ts';
import type { Site } from './site.ts';
import { argumentsOf, familyOf } from './usage.ts';

/** The most that etcd takes in one transaction. */
const BATCH = 128;
const LISTEN = '--listen-client-urls=';

export interface Entry {
  key: string;
  value: string;
}

/** The store behind one of the sandbox's API servers, through its JSON gateway. */
export class Etcd {
  private constructor(private readonly url: string) {}

  static of({ servers }: Site, side: 'source' | 'service'): Etcd {
    const url = familyOf()
      .map(argumentsOf)
      .find((args) => args.includes(`--data-dir=${servers.dir}/${side}/etcd`))
      ?.find((arg) => arg.startsWith(LISTEN));
    if (!url) throw new Error(`the ${side} has no etcd of its own`);
    return new Etcd(url.slice(LISTEN.length));
  }

  async #call(method: string, body: object): Promise<{ kvs?: Entry[] }> {
    const reply = await fetch(`${this.url}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`etcd refuses a ${method}: ${await reply.text()}`);
    return (await reply.json()) as { kvs?: Entry[] };
  }

  async get(key: string): Promise<Entry> {
    const [found] = (await this.#call('range', { key: btoa(key) })).kvs ?? [];
    if (!found) throw new Error(`etcd has no ${key}`);
    return { key, value: atob(found.value) };
  }

  /** Stores that many entries, each made only when its turn comes. */
  putAll(count: number, entryAt: (index: number) => Entry): Promise<void> {
    const starts = Array.from({ length: Math.ceil(count / BATCH) }, (_, batch) => batch * BATCH);
    const encode = (text: string) => Buffer.from(text, 'latin1').toString('base64');
    return inParallel(starts, 2, (start) => {
      const entries = Array.from({ length: Math.min(BATCH, count - start) }, (_, index) => entryAt(start + index));
      const success = entries.map(({ key, value }) => ({ requestPut: { key: encode(key), value: encode(value) } }));
      return this.#call('txn', { success });
    });
  }
}
