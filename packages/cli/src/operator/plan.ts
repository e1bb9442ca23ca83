import { type CopySet, kindKey, objectKey, type Settings } from '@kascade/api';
import { Catalog, connectSides, type Inventory, kindsInSpec, type SetEntry } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { assess, configurationWarnings } from '@kascade/rules';
import { table } from '../output.ts';
import { readSets } from '../read-sets.ts';
import { counted } from '../wording.ts';
import type { Effect, Forecast } from './forecast.ts';
import { forecastTable, gravestFirst, tally } from './forecast-report.ts';
import { describeIdleRule, idleRules } from './idle-rules.ts';
import { type About, about, line, paragraphs, section, shortName, warningLines } from './layout.ts';
import { missingKinds, type OperatorFlags, survey, viewsOf } from './survey.ts';
import { forecastWithRelated } from './what-if.ts';

interface SettingChange {
  setting: string;
  from: string;
  to: string;
  objects: About[];
}

interface PlanReport {
  sets: { name: string; exists: boolean }[];
  changes: Forecast[];
  unchanged: number;
  /** Settings that would differ for copies that exist, and so govern their later steps. */
  settings: SettingChange[];
  warnings: string[];
}

/** States that last. An object that is in one already is no change. */
const lasting: readonly Effect[] = ['hold', 'stray', 'conflict'];

async function readDrafts(file: string, agentNamespace: string): Promise<{ drafts: CopySet[]; ignored: string[] }> {
  const { sets, others } = await readSets(file);
  for (const { set, at } of sets) {
    const { namespace = agentNamespace } = set.metadata;
    if (namespace !== agentNamespace)
      throw new Error(
        `${at(['metadata', 'namespace'])}: the agent reads sets in ${agentNamespace}, not in ${namespace}: change it, or pass --agent-namespace`,
      );
  }
  return {
    drafts: sets.map(({ set }) => set),
    ignored: others.map(({ value, at }) => `${at()}: this ${value.kind ?? 'document'} is not part of the plan`),
  };
}

/** The cluster's sets once these are applied. A changed set remembers the kinds that it had, as its status would. */
function applied(live: KubeObject[], drafts: CopySet[], flags: OperatorFlags): KubeObject[] {
  const catalog = new Catalog(flags, live, undefined);
  const revised = drafts.map(({ metadata: { name }, spec }): KubeObject => {
    const old = catalog.get(name);
    if (!old) return { metadata: { name, uid: '', resourceVersion: '' }, spec };
    return { ...old.object, spec, status: { ...old.status, kinds: [...old.kinds.values()] } };
  });
  return [...live.filter(({ metadata }) => !drafts.some((it) => it.metadata.name === metadata.name)), ...revised];
}

function forecastAll(inventory: Inventory) {
  const managed = viewsOf(inventory).filter(
    ({ facts, configuration }) => assess(facts, configuration).standing !== 'unmanaged',
  );
  const copied = new Set(managed.flatMap(({ facts }) => (facts.copy ? objectKey(facts.object) : [])));
  return { sets: inventory.catalog.sets, copied, forecasts: forecastWithRelated(inventory, managed) };
}

function warningsOn(inventory: Inventory, set: SetEntry): string[] {
  const [missing] = missingKinds(inventory, kindsInSpec(set.spec).map(kindKey));
  if (missing) throw new Error(`the set ${set.name} cannot be planned: ${missing}`);
  return [
    ...(set.spec.suspend ? ['it is suspended, so nothing happens until it is resumed'] : []),
    ...(set.deleting ? ['it is being deleted'] : []),
    ...idleRules(set, viewsOf(inventory)).map((index) => describeIdleRule(set, index)),
    ...configurationWarnings(set.configuration),
  ].map((warning) => `${set.name}: ${warning}`);
}

function settingChanges(pairs: [Forecast, Forecast][]): SettingChange[] {
  const changes = new Map<string, SettingChange>();
  for (const [before, after] of pairs) {
    for (const setting of Object.keys(after.settings) as (keyof Settings)[]) {
      const [from, to] = [before.settings[setting].value, after.settings[setting].value];
      if (from === to) continue;
      const key = `${setting} ${from} ${to}`;
      const change = changes.get(key) ?? { setting, from, to, objects: [] };
      change.objects.push(about(after));
      changes.set(key, change);
    }
  }
  return [...changes.values()];
}

/** What applying the sets in a file would do to the live objects. It only reads. */
export async function plan(file: string, flags: OperatorFlags): Promise<PlanReport> {
  const { drafts, ignored } = await readDrafts(file, flags.agentNamespace);
  const sides = connectSides(flags);
  const names = drafts.map(({ metadata }) => metadata.name);
  const isDrafted = (name: string | undefined) => names.includes(name ?? '');

  // Other sets count too: they may take over what these let go.
  const before = await survey(flags, sides, {}, forecastAll);
  const after = await survey(flags, sides, { reviseSets: (live) => applied(live, drafts, flags) }, (inventory) => ({
    warnings: inventory.catalog.sets.filter(({ name }) => isDrafted(name)).flatMap((it) => warningsOn(inventory, it)),
    ...forecastAll(inventory),
  }));

  const concerned = [...after.forecasts]
    .map(([key, forecast]) => ({ key, forecast, earlier: before.forecasts.get(key) }))
    .filter(({ forecast, earlier }) => isDrafted(forecast.set) || isDrafted(earlier?.set));
  const changes = concerned
    .filter(
      ({ forecast: { effect }, earlier }) =>
        effect !== 'none' && !(effect === earlier?.effect && lasting.includes(effect)),
    )
    .map(({ forecast }) => forecast);
  const staying = concerned.flatMap(({ key, forecast, earlier }): [Forecast, Forecast][] =>
    earlier && after.copied.has(key) && !['delete', 'retain'].includes(forecast.effect) ? [[earlier, forecast]] : [],
  );
  const deletion = ({ spec }: Pick<CopySet, 'spec'>) => spec.garbageCollect?.onSetDelete === 'delete';
  const armed = drafts
    .filter((draft) => deletion(draft) && !before.sets.some((it) => it.name === draft.metadata.name && deletion(it)))
    .map(({ metadata }) => `${metadata.name}: from now on, deleting the set deletes its copies`);
  return {
    sets: names.map((name) => ({ name, exists: before.sets.some((set) => set.name === name) })),
    changes: gravestFirst(changes),
    unchanged: concerned.length - changes.length,
    settings: settingChanges(staying),
    warnings: [...after.warnings, ...armed, ...ignored],
  };
}

export function renderPlan({ sets, changes, unchanged, settings, warnings }: PlanReport): string {
  const examples = (objects: About[]) =>
    `${objects
      .slice(0, 3)
      .map(({ object }) => shortName(object))
      .join(', ')}${objects.length > 3 ? ` and ${objects.length - 3} more` : ''}`;
  const rows = settings.map(({ setting, from, to, objects }) => [setting, from, to, examples(objects)]);
  const title = sets
    .map(({ name, exists }) => `${exists ? 'changing' : 'creating'} the set ${line(name)}`)
    .join(' and ');
  return paragraphs(
    section(`What would follow from ${title}`, forecastTable(changes) || 'No object would change.'),
    rows.length > 0 && section('Settings that would change', table(['SETTING', 'FROM', 'TO', 'OBJECTS'], rows)),
    warningLines(warnings),
    `Plan: ${tally(changes) || 'no step'}; ${counted(unchanged, 'object')} unchanged. Nothing was written.`,
  );
}
