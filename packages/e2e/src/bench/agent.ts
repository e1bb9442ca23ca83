import type { Fields } from '@kascade/kube';
import { type ServiceName, waitFor } from '@kascade/sandbox';
import { Stage } from '../stage.ts';
import { deleteSources, type Item } from './load.ts';
import { ITEMS, itemKind, type Site } from './site.ts';
import { GIVE_UP_MS, timeMs, untilNoneLeft } from './timing.ts';

interface Options {
  env?: Record<string, string>;
  services?: readonly ServiceName[];
  /** The set's. */
  selector?: Fields;
}

/** Kascade on a site: three processes with their default settings, and one set that copies every Item. */
export class Agent {
  /** The lists of Items that the benchmark has made, to see a drain end. */
  polls = 0;

  private constructor(
    readonly site: Site,
    readonly stage: Stage,
    private readonly spec: Fields,
  ) {}

  static async use<Result>(
    site: Site,
    use: (agent: Agent) => Promise<Result>,
    { env, services, selector }: Options = {},
  ): Promise<Result> {
    const spec = { resources: [{ ...itemKind, selector }] };
    const defaults = { KASCADE_LOG_LEVEL: 'info', KASCADE_JOURNAL_MAX_MIB: '512', KASCADE_DELETIONS_MAX_MIB: '512' };
    const stage = await Stage.open(site.servers, { env: { ...defaults, ...site.env, ...env }, services });
    try {
      await stage.applySet('items', spec);
      return await use(new Agent(site, stage, spec));
    } finally {
      await stage.close();
    }
  }

  /** Lets a backlog build up. */
  suspend = (): Promise<void> => this.stage.applySet('items', { ...this.spec, suspend: true });
  resume = (): Promise<void> => this.stage.applySet('items', this.spec, { wait: false });

  /** How many objects the watcher counts with that standing. */
  standing = (standing: string): Promise<number> =>
    this.stage.metric('watcher', 'kascade_objects', `standing="${standing}"`);

  untilSynced = (total: number): Promise<void> =>
    untilNoneLeft(async () => Math.abs(total - (await this.standing('synced'))));

  /** Waits until it is ready, for longer than a stage would. */
  async startWatcher(name = 'watcher'): Promise<void> {
    await this.stage.start('watcher', { name }).catch((error) => {
      const replica = this.stage.replicas.get(name);
      if (!replica?.running) throw error;
      return waitFor(name, () => replica.ready().then(() => true), { timeoutMs: GIVE_UP_MS });
    });
  }

  /** As the service cluster counts them. */
  copies(): Promise<number> {
    this.polls++;
    return this.site.clients.service.count(`${this.site.servers.service.url}${ITEMS}/items`);
  }

  /** Resumes a suspended set, and times how long it takes until the service cluster has that many copies. */
  async drainCreationsMs(total: number): Promise<number> {
    await untilNoneLeft(async () => total - (await this.standing('pending')) - (await this.standing('synced')));
    return timeMs(async () => {
      await this.resume();
      await untilNoneLeft(async () => total - (await this.copies()));
    });
  }

  /** Deletes sources while the set is suspended. */
  async queueDeletions(items: Item[]): Promise<void> {
    await this.suspend();
    await deleteSources(this.site, items);
    await untilNoneLeft(async () => items.length - (await this.standing('deleting')));
  }

  /** Resumes the set, and times how long it takes until no copy and no source is left. */
  drainDeletionsMs(): Promise<number> {
    return timeMs(async () => {
      await this.resume();
      await this.untilEmpty();
    });
  }

  async untilEmpty(): Promise<void> {
    await untilNoneLeft(() => this.copies());
    await untilNoneLeft(async () => {
      this.polls++;
      return (await this.site.allSources.list(itemKind, { metadataOnly: true })).length;
    });
  }
}
