import { type Copy, kindKey, type ObjectRef, type Place, type Propagation, type Settings } from '@kascade/api';
import { connectSides, type Inventory, type View, viewOf } from '@kascade/inventory';
import { assess, type Standing } from '@kascade/rules';
import type { ObjectFlags } from '../object-flags.ts';
import { resolveObject } from '../object-name.ts';
import { byOwner, type Dependent, dependentsOf, effectivePropagation } from './dependents.ts';
import { type Effect, type Forecast, Forecaster } from './forecast.ts';
import { type About, about } from './layout.ts';
import { listOwned } from './owned.ts';
import { type Related, relatedTo } from './related.ts';
import { type OperatorFlags, surveyObject } from './survey.ts';
import { suppose } from './what-if.ts';

export interface Explanation extends About {
  set?: string;
  standing: Standing;
  source: 'present' | 'terminating' | 'gone' | 'hidden';
  /** Where the copy is, and whether it goes: at once, or when its hold is approved. */
  copy?: Place & { goes: boolean; terminating: boolean };
  settings: Settings;
  /** What the agent does as things are. */
  now: { effect: Effect; reason: string };
  onDelete: {
    effect: Effect;
    reason: string;
    propagation?: Propagation;
    /** What the server makes of `propagation`, which differs only for `auto`. */
    effectivePropagation?: Propagation;
  };
  dependents: Dependent[];
  related: (Related & { goes: boolean; effect: Effect; reason: string })[];
  warnings: string[];
  /** Kinds that could not be searched for dependents. */
  unlisted: string[];
}

/** What a copy's deletion takes with it whatever the propagation. */
const contents: Record<string, string> = {
  Namespace: 'everything in the Namespace goes with it, whatever the propagation',
  'CustomResourceDefinition.apiextensions.k8s.io': 'every object of the kind that it defines goes with it',
};

const removes = ({ effect, propagation }: Forecast) =>
  effect === 'delete' || effect === 'withdraw' || (effect === 'hold' && propagation !== undefined);

/** Makes the inventory show what a DELETE of the source leaves: without a finalizer, nothing. */
function supposeDeleted(inventory: Inventory, { facts: { object, source } }: View): void {
  const shelf = inventory.shelves.get(kindKey(object));
  if (!shelf || !source || source.deletedAt) return;
  const terminating = { ...source, deletedAt: new Date().toISOString() };
  inventory.putSource(shelf, object, source.finalizers?.length ? terminating : undefined);
}

function propagationOf(object: ObjectRef, copy: Copy | undefined, forecast: Forecast) {
  if (copy?.deletedAt) {
    const foreground = copy.finalizers?.includes('foregroundDeletion');
    return copy.finalizers?.includes('orphan') ? 'orphan' : foreground ? 'foreground' : 'background';
  }
  return forecast.propagation && effectivePropagation(forecast.propagation, object, copy?.finalizers);
}

function foresee(view: View, inventory: Inventory): Omit<Explanation, 'dependents' | 'unlisted'> {
  const { object, source, copy, hidden } = view.facts;
  const related = relatedTo(inventory, object);
  const now = new Forecaster().forecast(view);

  supposeDeleted(inventory, view);
  const forecaster = new Forecaster();
  const after = viewOf(inventory, object);
  const then = after ? forecaster.forecast(after) : { ...now, effect: 'none' as const, reason: 'it has no copy' };
  const goes = copy !== undefined && (copy.deletedAt !== undefined || removes(then));
  if (goes || then.effect === 'retain') suppose(inventory, view.facts, goes ? 'gone' : 'retained');

  const alsoGoes = goes && contents[kindKey(object)];
  return {
    ...about(view.facts),
    set: view.set?.name,
    standing: assess(view.facts, view.configuration).standing,
    source: source ? (source.deletedAt ? 'terminating' : 'present') : hidden ? 'hidden' : 'gone',
    copy: copy && { ...copy.place, goes, terminating: copy.deletedAt !== undefined },
    settings: now.settings,
    now: { effect: now.effect, reason: now.reason },
    onDelete: {
      effect: then.effect,
      reason: then.reason,
      propagation: copy && then.propagation,
      effectivePropagation: copy && propagationOf(object, copy, then),
    },
    related: related.flatMap((it) => {
      const relatedView = viewOf(inventory, it.object);
      const forecast = relatedView && forecaster.forecast(relatedView);
      if (!forecast) return [];
      const { effect, reason } = forecast;
      const used = effect === 'none' && relatedView.facts.users?.live;
      return { ...it, goes: removes(forecast), effect, reason: used ? 'a primary still refers to it' : reason };
    }),
    warnings: [...now.warnings, ...(alsoGoes ? [alsoGoes] : [])],
  };
}

/** What deleting a source would do now. It only reads. */
export async function explain(name: string, flags: OperatorFlags & ObjectFlags): Promise<Explanation> {
  const sides = connectSides(flags);
  const object = await resolveObject(name, flags, sides);
  const [copy, foreseen] = await surveyObject(
    flags,
    sides,
    object,
    (view, inventory) => [view.facts.copy, foresee(view, inventory)] as const,
  );
  if (!copy) return { ...foreseen, dependents: [], unlisted: [] };
  const { owned, unlisted } = await listOwned(sides.service, copy.place.namespace);
  const cascades = foreseen.copy?.goes === true && foreseen.onDelete.effectivePropagation !== 'orphan';
  return { ...foreseen, dependents: dependentsOf(copy.uid, byOwner(owned), cascades), unlisted };
}
