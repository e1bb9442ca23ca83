import { createHash } from 'node:crypto';
import { waitFor } from '@kascade/sandbox';
import { uniqueName } from '../stage.ts';
import type { Agent } from './agent.ts';
import { type Entry, Etcd } from './etcd.ts';
import { createSources, deleteSources, type Item } from './load.ts';
import { ITEMS, type Site, type Tenant } from './site.ts';
import { GIVE_UP_MS } from './timing.ts';
import { untilQuiet } from './usage.ts';

/** Enough that every watcher of four has a fair share of them. */
export const TENANTS = 400;

type Side = 'source' | 'service';
/** `pairs` are sources with their copies. No set selects the `unselected` sources, and `strangers` are no copies. */
export type Breed = 'pairs' | 'unselected' | 'strangers';
export type Planted = Pick<Item, 'tenant' | 'name'>;

/** Real objects of one name, as etcd holds them. */
interface Model extends Planted {
  stored: (Entry & { side: Side; uid: string })[];
}

const sha1 = (text: string) => createHash('sha1').update(text).digest('hex');
const uidFor = (seed: string) => sha1(seed).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

async function readModel(site: Site, { tenant, name }: Planted, sides: Side[]): Promise<Model> {
  const read = async (side: Side) => {
    const entry = await Etcd.of(site, side).get(`/registry/bench.example.com/items/${tenant.namespace}/${name}`);
    return { ...entry, side, uid: JSON.parse(entry.value).metadata.uid };
  };
  return { tenant, name, stored: await Promise.all(sides.map(read)) };
}

/** Gives a model's text the identity of another object, in its key, its metadata, its link and its marks. */
function renamed(text: string, model: Model, { tenant, name }: Planted): string {
  const swaps: [string, string][] = [
    [model.tenant.namespace, tenant.namespace],
    [sha1(model.tenant.namespace), sha1(tenant.namespace)],
    [model.name, name],
    [sha1(model.name), sha1(name)],
    ...model.stored.map(({ uid }): [string, string] => [uid, uidFor(uid + name)]),
  ];
  return swaps.reduce((result, [from, to]) => result.replaceAll(from, to), text);
}

/** Objects at rest, cloned from real ones straight into etcd. Through the agent, 200,000 would take most of an hour. */
export class Population {
  private constructor(
    private readonly agent: Agent,
    private readonly models: Record<Breed, Model>,
  ) {}

  /** Has one model of each breed made, and deletes them again. */
  static async of(agent: Agent): Promise<Population> {
    const { site } = agent;
    const [pair] = (await createSources(site, 1)) as [Item];
    await agent.untilSynced(1);
    await untilQuiet();
    const pairs = await readModel(site, pair, ['source', 'service']);
    await deleteSources(site, [pair]);
    await agent.untilEmpty();

    const alone = async (side: Side, url: string) => {
      const name = uniqueName('other');
      const metadata = { name, labels: { team: 'b', tier: 'gold' } };
      await site.clients[side].send('POST', url, { ...pair.manifest, metadata });
      const model = await readModel(site, { ...pair, name }, [side]);
      await site.clients[side].send('DELETE', `${url}/${name}`);
      return model;
    };
    const [unselected, strangers] = [
      await alone('source', pair.tenant.own),
      await alone('service', pair.tenant.copies),
    ];
    return new Population(agent, { pairs, unselected, strangers });
  }

  /** Deals that many out over the tenants. The watcher is left stopped, and the API servers have read them all. */
  async plant(breed: Breed, count: number): Promise<Planted[]> {
    const { site, stage } = this.agent;
    const model = this.models[breed];
    const prefix = uniqueName('rest');
    const planted = Array.from({ length: count }, (_, index) => ({
      tenant: site.tenants[index % site.tenants.length] as Tenant,
      name: `${prefix}-${index}`,
    }));

    await stage.stop('watcher');
    const plantOne = async ({ side, key, value }: Model['stored'][number]) => {
      // A server lists them much faster than it follows their events.
      await site.sandbox[side].stopApiServer();
      await Etcd.of(site, side).putAll(count, (index) => {
        const clone = planted[index] as Planted;
        return { key: renamed(key, model, clone), value: renamed(value, model, clone) };
      });
      await site.sandbox[side].startApiServer();
      const fromCache = `${site.servers[side].url}${ITEMS}/namespaces/default/items?resourceVersion=0`;
      await waitFor(`the ${side}'s cache`, () => site.clients[side].send('GET', fromCache), { timeoutMs: GIVE_UP_MS });
    };
    await Promise.all(model.stored.map(plantOne));
    await untilQuiet();
    return planted;
  }
}
