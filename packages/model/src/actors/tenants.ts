import { MAX_REFERENCES, markKeys, orderKeys, sourceKeys } from '@kascade/api';
import {
  DATABASES_CRD,
  FINALIZER,
  isContainer,
  isTerminating,
  type Kind,
  NAMESPACES,
  nameOf,
  type Stored,
} from '../world/kinds.ts';
import { labelOf } from '../world/world.ts';
import { type Act, inBrief, type Scenario } from './scenario.ts';

const names = { Database: ['db1', 'db2', 'db3'], Secret: ['key1', 'key2'], ConfigMap: ['cm1', 'cm2', 'cm3'] } as const;
const FILLERS = Array.from({ length: MAX_REFERENCES }, (_, index) => `filler-${index}`);
const OPTIONS = ['Delete=never', 'Prune=confirm', 'Delete=confirm', 'Force=always,Replace=always'] as const;

/** A merge patch for all that an author writes. Null leaves a field out. */
function authored({ world: { random }, themes }: Scenario, kind: Kind, namespace: string | undefined, name: string) {
  const sometimes = <Value>(theme: boolean, probability: number, value: Value) =>
    theme && random.chance(probability) ? value : null;
  const dependency = random.pick(
    `/namespaces/${namespace}/ConfigMap/${random.pick(...names.ConfigMap)}`,
    `example.com/namespaces/${namespace}/Database/${random.pick(...names.Database)}`,
  );
  const isOrdered = themes.order && namespace !== undefined;
  const passwords = [...(sometimes(true, 0.03, FILLERS) ?? []), random.pick(...names.Secret)];
  const isPrimary = themes.related && kind === 'Database';
  return {
    metadata: {
      labels: { copy: sometimes(true, 0.85, 'yes'), shared: sometimes(kind === 'Secret', 0.3, 'yes') },
      annotations: {
        [sourceKeys.syncOptions]: sometimes(themes.options, 0.3, random.pick(...OPTIONS)),
        [sourceKeys.propagation]: sometimes(themes.owners, 0.2, 'orphan'),
        [sourceKeys.gracePeriod]: sometimes(themes.grace, 0.25, random.pick('10s', '2m')),
        [orderKeys.wave]: sometimes(isOrdered, 0.3, random.pick('-1', '1', '2')),
        [orderKeys.dependsOn]: sometimes(isOrdered && !dependency.endsWith(name), 0.25, dependency),
      },
    },
    spec: {
      value: random.below(100),
      passwords: sometimes(isPrimary, 0.8, passwords),
      connection: sometimes(isPrimary, 0.4, `${name}-connection`),
    },
  };
}

function describe(object: Stored): string {
  const { metadata, spec } = object;
  const fillers = (spec?.passwords?.length ?? 0) > MAX_REFERENCES ? ' (after 100 other names)' : '';
  return `${nameOf(object)} ${inBrief({ ...metadata.labels, ...metadata.annotations, ...spec })}${fillers}`;
}

export function makeSource(
  scenario: Scenario,
  kind: Kind,
  namespace: string | undefined,
  name: string,
): string | undefined {
  const { metadata, spec } = authored(scenario, kind, namespace, name);
  const made = scenario.world.source.create(kind, { ...(metadata as object), namespace, name }, { spec });
  return made && `make ${describe(made)}`;
}

/** What tenants wrote, and not what was sent back to them. */
export const ownSources = ({ world }: Scenario): Stored[] =>
  world.source.all().filter((it) => !labelOf(it, markKeys.returnedByLabel));

const liveSources = (scenario: Scenario) => ownSources(scenario).filter((it) => !isTerminating(it));

export const make: Act = (scenario) => {
  const { random, source } = scenario.world;
  const kind = random.pick('Database', 'ConfigMap', scenario.themes.related ? 'Secret' : 'ConfigMap');
  const namespace = random.pick(NAMESPACES[0], ...NAMESPACES);
  if (!source.get('Namespace', '', namespace)) return makeSource(scenario, 'Namespace', undefined, namespace);
  if (source.versionsOf(kind).length === 0)
    return makeSource(scenario, 'CustomResourceDefinition', undefined, DATABASES_CRD);
  return makeSource(scenario, kind, namespace, random.any<string>(names[kind]) as string);
};

/** Also of a source that is terminating. */
export const edit: Act = (scenario) => {
  const { random, source } = scenario.world;
  const object = random.any(ownSources(scenario));
  if (!object) return undefined;
  const { metadata, spec } = authored(scenario, object.kind, object.metadata.namespace, object.metadata.name);
  const patch = random.pick<object>({ spec }, { metadata: { labels: metadata.labels } }, { metadata, spec });
  return `edit ${describe(source.patch(object, patch))}`;
};

function deleteAll({ world }: Scenario, objects: Stored[]): string | undefined {
  for (const object of objects) world.source.delete(object);
  return objects.length > 0 ? `delete ${objects.map(nameOf).join(', ')}` : undefined;
}

function deleteOne(scenario: Scenario, container: boolean): string | undefined {
  const object = scenario.world.random.any(liveSources(scenario).filter((it) => isContainer(it) === container));
  return object && deleteAll(scenario, [object]);
}

export const remove: Act = (scenario) => deleteOne(scenario, false);
export const removeContainer: Act = (scenario) => deleteOne(scenario, true);
export const removeEverything: Act = (scenario) =>
  deleteAll(
    scenario,
    liveSources(scenario).filter((it) => !isContainer(it)),
  );

/** Takes the finalizer off a deleted source by hand. */
export const forceOut: Act = (scenario) => {
  const { random, source } = scenario.world;
  const object = random.any(
    source.all().filter((it) => isTerminating(it) && it.metadata.finalizers?.includes(FINALIZER)),
  );
  return object && `force out ${nameOf(source.patch(object, { metadata: { finalizers: [] } }))}`;
};
