import { CopySet, kindKey, objectKey, type Settings, sameJson } from '@kascade/api';
import { brokenExpressionsOf, Catalog, definitionOf, type SetEntry, type Snapshot } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { assess, configurationWarnings, fateOf, kindsInSpec } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { type Effect, Forecast, gravestFirst } from '../forecast/forecast.ts';
import { hasMappedCopy, isRenamed, type Revised, withMapping } from '../forecast/remapping.ts';
import { forecastWithRelated } from '../forecast/what-if.ts';
import { About, about } from '../names/about.ts';
import { missingKinds, survey } from '../survey.ts';
import { diffsOf, ObjectDiff } from './diff.ts';
import { describeIdleRule, idleRules } from './idle-rules.ts';

export const PlanRequest = z.strictObject({ sets: z.array(CopySet).min(1) });
export type PlanRequest = z.infer<typeof PlanRequest>;

const SettingChange = z.object({ setting: z.string(), from: z.string(), to: z.string(), objects: z.array(About) });
type SettingChange = z.infer<typeof SettingChange>;

export const PlanReport = z.object({
  sets: z.array(z.object({ name: z.string(), exists: z.boolean() })),
  changes: z.array(Forecast),
  unchanged: z.int(),
  /** Settings that would differ for copies that exist, and so govern their later steps. */
  settings: z.array(SettingChange),
  /** Where a mapping is involved: what would change on the copies that exist. */
  differences: z.array(ObjectDiff).optional(),
  warnings: z.array(z.string()),
});
export type PlanReport = z.infer<typeof PlanReport>;

/** States that last. An object that is in one already is no change. */
const lasting: readonly Effect[] = ['hold', 'stray', 'conflict', 'schedule'];

/** The cluster's sets once these are applied. A changed set remembers the kinds that it had, as its status would. */
function applied(live: KubeObject[], drafts: CopySet[], connection: Connection): KubeObject[] {
  const catalog = new Catalog(connection, live, undefined);
  const revised = drafts.map(({ metadata: { name }, spec }): KubeObject => {
    const old = catalog.get(name);
    if (!old) return { metadata: { name, uid: '', resourceVersion: '' }, spec };
    return { ...old.object, spec, status: { ...old.status, kinds: [...old.kinds.values()], copyKinds: old.copyKinds } };
  });
  return [...live.filter(({ metadata }) => !drafts.some((it) => it.metadata.name === metadata.name)), ...revised];
}

/** By key: the kinds that the service cluster lacks only until a set has copied their CRD. */
function kindsOnTheirWay(snapshot: Snapshot): string[] {
  return snapshot.kinds().flatMap(({ kind, plural, service }) => {
    const definition = service.state === 'missing' && plural && definitionOf({ ...kind, plural });
    const view = definition && snapshot.view({ ...definition, workspace: '', namespace: '' });
    return view && fateOf(view.facts, view.configuration).wanted ? kindKey(kind) : [];
  });
}

/** The snapshot under other sets, if it has all that their watches would list. */
function underSets(snapshot: Snapshot, sets: KubeObject[], drafted: Catalog): Snapshot | undefined {
  const { setless, compiled } = snapshot.catalog;
  const defaults = { data: setless.configuration.defaults };
  const catalog = new Catalog(snapshot.identity, sets, defaults, new Map([...compiled, ...drafted.compiled]));
  const watched = snapshot.catalog.plans();
  const isListed = (key: string) => {
    const kind = snapshot.kind(key);
    return kind && !kind.pending && !kind.problems.some(({ state }) => state === 'failed');
  };
  const suffices = [...catalog.plans()].every(([key, plan]) => sameJson(plan, watched.get(key)) && isListed(key));
  return suffices && snapshot.workspaceListing === 'listed' ? snapshot.under(catalog) : undefined;
}

function forecastAll(snapshot: Snapshot) {
  const coming = kindsOnTheirWay(snapshot);
  const managed = snapshot
    .views()
    .map((view) =>
      coming.includes(kindKey(view.facts.object))
        ? { ...view, facts: { ...view.facts, kindMissing: undefined } }
        : view,
    )
    .filter(({ facts, configuration }) => assess(facts, configuration).status !== 'unmanaged');
  const copied = new Set(managed.flatMap(({ facts }) => (facts.copy ? objectKey(facts.object) : [])));
  const views = new Map(managed.map((view) => [objectKey(view.facts.object), view]));
  return { sets: snapshot.catalog.sets, views, copied, forecasts: forecastWithRelated(snapshot, managed) };
}

function warningsOn(snapshot: Snapshot, set: SetEntry): string[] {
  const coming = kindsOnTheirWay(snapshot);
  const kinds = kindsInSpec(set.spec).map(kindKey);
  const [missing] = missingKinds(
    snapshot,
    kinds.filter((kind) => !coming.includes(kind)),
  );
  if (missing) throw new Error(`the set ${set.name} cannot be planned: ${missing}`);
  return [
    ...(set.spec.suspend ? ['it is suspended, so nothing happens until it is resumed'] : []),
    ...(set.deleting ? ['it is being deleted'] : []),
    ...idleRules(set, snapshot.views()).map((index) => describeIdleRule(set, index)),
    ...configurationWarnings(set.configuration, snapshot),
  ].map((warning) => `${set.name}: ${warning}`);
}

function settingChanges(pairs: [Forecast, Forecast][]): SettingChange[] {
  const changes = new Map<string, SettingChange>();
  for (const [before, after] of pairs) {
    for (const setting of Object.keys({ ...before.settings, ...after.settings }) as (keyof Settings)[]) {
      const [from, to] = [before.settings[setting]?.value ?? 'none', after.settings[setting]?.value ?? 'none'];
      if (from === to) continue;
      const key = `${setting} ${from} ${to}`;
      const change = changes.get(key) ?? { setting, from, to, objects: [] };
      change.objects.push(about(after));
      changes.set(key, change);
    }
  }
  return [...changes.values()];
}

/** The drafts alone, with their mappings. It throws if an expression is broken. */
async function compileDrafts(drafts: CopySet[], connection: Connection): Promise<Catalog> {
  const catalog = await Catalog.compile(connection, applied([], drafts, connection), undefined);
  for (const set of catalog.sets) {
    const broken = brokenExpressionsOf(set);
    if (broken.length > 0) throw new Error(`the set ${set.name} cannot be planned: ${broken.join('; ')}`);
  }
  return catalog;
}

/** What applying these sets would do to the live objects. It only reads. */
export async function plan(connection: Connection, { sets: drafts }: PlanRequest): Promise<PlanReport> {
  const names = drafts.map(({ metadata }) => metadata.name);
  const isDrafted = (name: string | undefined) => names.includes(name ?? '');

  const drafted = await compileDrafts(drafts, connection);
  const reviseSets = (live: KubeObject[]) => applied(live, drafts, connection);
  const foresee = (snapshot: Snapshot) => ({
    warnings: snapshot.catalog.sets.filter(({ name }) => isDrafted(name)).flatMap((it) => warningsOn(snapshot, it)),
    ...forecastAll(snapshot),
  });

  // Other sets count too: they may take over what these let go.
  const { before, foreseen } = await survey(connection, {}, (snapshot) => {
    const revised = underSets(snapshot, reviseSets(snapshot.catalog.sets.map(({ object }) => object)), drafted);
    return { before: forecastAll(snapshot), foreseen: revised && foresee(revised) };
  });
  const after = foreseen ?? (await survey(connection, { reviseSets }, foresee));

  const concerned = [...after.forecasts]
    .map(([key, forecast]) => {
      const view = after.views.get(key);
      const revised: Revised | undefined = view && { before: before.views.get(key), after: view };
      return {
        key,
        revised,
        forecast: revised ? withMapping(forecast, revised) : forecast,
        earlier: before.forecasts.get(key),
      };
    })
    .filter(({ forecast, earlier }) => isDrafted(forecast.set) || isDrafted(earlier?.set));
  const remapped = concerned.flatMap(({ revised }) => (revised && hasMappedCopy(revised) ? revised : []));
  const rewritten = remapped.flatMap(({ after: view }) => (fateOf(view.facts, view.configuration).wanted ? view : []));
  const differences = (await diffsOf(connection, rewritten)).filter(({ problem }) => !problem);
  const renamed = new Set(remapped.filter(isRenamed).map(({ after: { set } }) => set?.name));
  const changes = concerned
    .filter(
      ({ forecast: { effect }, earlier }) =>
        effect !== 'none' && !(effect === earlier?.effect && lasting.includes(effect)),
    )
    .map(({ forecast }) => forecast);
  const staying = concerned.flatMap(({ key, forecast, earlier }): [Forecast, Forecast][] =>
    earlier && after.copied.has(key) && !['delete', 'retain', 'schedule'].includes(forecast.effect)
      ? [[earlier, forecast]]
      : [],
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
    differences: differences.length > 0 ? differences : undefined,
    warnings: [
      ...after.warnings,
      ...armed,
      ...[...renamed].map((name) => `${name}: naming places only new copies, and those that exist stay where they are`),
    ],
  };
}
