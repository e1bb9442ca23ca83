import { type ServiceName, serviceNames } from '@kascade/sandbox';
import { Stage } from '../stage.ts';
import { deleteSources, type Item } from './load.ts';
import { ITEMS, itemKind, type Site } from './site.ts';
import { timeMs, untilNoneLeft } from './timing.ts';

const spec = { resources: [itemKind] };

/** Kascade on a site: three processes with their default settings, and one set that copies every Item. */
export class Agent {
  /** The lists of Items that the benchmark has made, to see a drain end. */
  polls = 0;

  private constructor(
    readonly site: Site,
    readonly stage: Stage,
  ) {}

  static async use<Result>(
    site: Site,
    use: (agent: Agent) => Promise<Result>,
    env = {},
    services: readonly ServiceName[] = serviceNames,
  ): Promise<Result> {
    const defaults = { KASCADE_LOG_LEVEL: 'info', KASCADE_JOURNAL_MAX_MIB: '512', KASCADE_DELETIONS_MAX_MIB: '512' };
    const stage = await Stage.open(site.servers, { env: { ...defaults, ...site.env, ...env }, services });
    try {
      await stage.applySet('items', spec);
      return await use(new Agent(site, stage));
    } finally {
      await stage.close();
    }
  }

  /** Lets a backlog build up. */
  suspend = (): Promise<void> => this.stage.applySet('items', { ...spec, suspend: true });
  resume = (): Promise<void> => this.stage.applySet('items', spec, { wait: false });

  /** How many objects the watcher counts with that standing. */
  standing = (standing: string): Promise<number> =>
    this.stage.metric('watcher', 'kascade_objects', `standing="${standing}"`);

  /** As the service cluster counts them. */
  async copies(): Promise<number> {
    this.polls++;
    const { items, metadata } = JSON.parse(
      await this.site.clients.service.send('GET', `${this.site.servers.service.url}${ITEMS}/items?limit=1`),
    );
    return items.length + (metadata.remainingItemCount ?? 0);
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
