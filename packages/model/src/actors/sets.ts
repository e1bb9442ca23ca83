import type { CopySetSpec, Relation, Resource } from '@kascade/api';
import { DATABASE_VERSIONS, identity, isTerminating, NAMESPACES, refTo } from '../world/kinds.ts';
import { type Act, inBrief, type Scenario } from './scenario.ts';

const relations = {
  password: { origin: 'source', reference: 'spec.passwords' },
  shared: { origin: 'source', selector: { matchLabels: { shared: 'yes' } } },
  connection: { origin: 'service', reference: 'spec.connection' },
} as const;

const present = <Item>(...items: (Item | false | undefined)[]) => items.filter(Boolean) as Item[];

function chooseResources({ world: { random }, themes }: Scenario): Resource[] {
  const relation = (name: keyof typeof relations, probability: number): Relation | undefined =>
    random.maybe(probability, { name, ...refTo('Secret'), ...relations[name] });
  const selection = {
    selector: random.maybe(0.5, { matchLabels: { copy: 'yes' } }),
    namespaces: random.maybe(themes.setEdits ? 0.4 : 0, [random.pick(...NAMESPACES)]),
  };
  const related = themes.related
    ? present(relation('password', 0.85), relation('shared', 0.3), relation('connection', 0.7))
    : undefined;
  const apiVersion = themes.versions
    ? random.pick(...DATABASE_VERSIONS, ...DATABASE_VERSIONS, 'example.com/v9')
    : DATABASE_VERSIONS[0];
  const often = themes.setEdits ? 0.85 : 1;
  return present<Resource>(
    random.maybe(often, { apiVersion, kind: 'Database', ...selection, related }),
    random.maybe(often, { ...refTo('ConfigMap'), ...selection }),
    themes.related && random.maybe(0.2, { ...refTo('Secret'), selector: { matchLabels: { copy: 'yes' } } }),
    themes.containers && random.maybe(0.85, { ...refTo('Namespace'), selector: selection.selector }),
    themes.containers && random.maybe(0.7, refTo('CustomResourceDefinition')),
  );
}

function chooseSpec(scenario: Scenario): CopySetSpec {
  const { random } = scenario.world;
  const { options, order, grace, budget } = scenario.themes;
  return {
    resources: chooseResources(scenario),
    syncOptions: random.maybe(
      options ? 0.5 : 0,
      random.pick(['Prune=confirm'], ['Delete=never'], ['Adopt=always'], ['Force=always', 'Replace=always']),
    ),
    locked: random.maybe(options ? 0.2 : 0, ['Delete']),
    autoSync: random.maybe(0.5, { prune: true }),
    garbageCollect: {
      onSetDelete: random.maybe(0.6, 'delete'),
      order: random.maybe(order ? 0.9 : 0, 'dependency'),
      gracePeriod: random.maybe(grace ? 0.6 : 0, '30s'),
    },
    deletionBudget: budget,
  };
}

export const makeSet: Act = (scenario) => {
  const { random, service } = scenario.world;
  const [name, spec] = [random.pick('a', 'b'), chooseSpec(scenario)];
  return (
    service.create('CopySet', { namespace: identity.agentNamespace, name }, { spec }) &&
    `make set ${name} ${inBrief(spec)}`
  );
};

export const editSet: Act = (scenario) => {
  const { world } = scenario;
  const set = world.random.any(world.sets());
  if (!set) return undefined;
  const spec = world.random.chance(0.7) ? { ...set.spec, resources: chooseResources(scenario) } : chooseSpec(scenario);
  world.service.replace({ ...set, spec: JSON.parse(JSON.stringify(spec)) });
  return `edit set ${set.metadata.name} ${inBrief(spec)}`;
};

export const removeSet: Act = ({ world }) => {
  const set = world.random.any(world.sets().filter((it) => !isTerminating(it)));
  if (set) world.service.delete(set);
  return set && `delete set ${set.metadata.name}`;
};
