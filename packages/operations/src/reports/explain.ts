import { type Copy, kindKey, ObjectRef, Place, Propagation, Settings } from '@kascade/api';
import type { SetEntry, Snapshot, View } from '@kascade/inventory';
import { assess, isContainer, type SyncStatus } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { branchesOf, ContentFate, goingAmong } from '../forecast/contents.ts';
import { byOwner, cascadeOf, Dependent, effectivePropagation } from '../forecast/dependents.ts';
import { Effect, Forecast, Forecaster } from '../forecast/forecast.ts';
import { listOwned } from '../forecast/owned.ts';
import { copyAfter } from '../forecast/what-if.ts';
import { About, about } from '../names/about.ts';
import { requireView } from '../survey.ts';
import { surveyTarget } from '../target.ts';

const Verdict = z.object({ effect: Effect, reason: z.string() });

export const Explanation = About.extend({
  set: z.string().optional(),
  standing: z.custom<SyncStatus>(),
  source: z.enum(['present', 'terminating', 'gone', 'hidden']),
  /** Where the copy is, and whether it goes: at once, at its time, or when its hold is approved. */
  copy: Place.extend({ uid: z.string(), goes: z.boolean(), terminating: z.boolean() }).optional(),
  settings: Settings,
  /** What the agent does as things are. */
  now: Verdict,
  onDelete: Verdict.extend({
    propagation: Propagation.optional(),
    ...Forecast.pick({ goesAt: true, after: true }).shape,
    /** What the server makes of `propagation`, which differs only for `auto`. */
    effectivePropagation: Propagation.optional(),
  }),
  dependents: z.array(Dependent),
  /** What the copy of a Namespace or a CRD holds, if it goes. */
  contents: z.array(ContentFate),
  related: z.array(
    z.object({ object: ObjectRef, origin: z.enum(['source', 'service']), goes: z.boolean(), ...Verdict.shape }),
  ),
  warnings: z.array(z.string()),
  /** Kinds that could not be searched for dependents. */
  unlisted: z.array(z.string()),
});
export type Explanation = z.infer<typeof Explanation>;

/** What a copy's deletion takes with it whatever the propagation. */
const contentWarnings: Record<string, string> = {
  Namespace: 'everything in the Namespace goes with it, whatever the propagation',
  'CustomResourceDefinition.apiextensions.k8s.io': 'every object of the kind that it defines goes with it',
};

const removes = ({ effect, propagation }: Forecast) =>
  ['delete', 'withdraw', 'schedule'].includes(effect) || (effect === 'hold' && propagation !== undefined);

/** What a DELETE of the source leaves: without a finalizer, nothing. */
function supposeDeleted(snapshot: Snapshot, { facts: { object, source } }: View): Snapshot {
  if (!source || source.deletedAt) return snapshot;
  const terminating = { ...source, deletedAt: new Date().toISOString() };
  return snapshot.suppose([{ object, source: source.finalizers?.length ? terminating : null }]);
}

function propagationOf(object: ObjectRef, copy: Copy | undefined, forecast: Forecast) {
  if (copy?.deletedAt) {
    const foreground = copy.finalizers?.includes('foregroundDeletion');
    return copy.finalizers?.includes('orphan') ? 'orphan' : foreground ? 'foreground' : 'background';
  }
  return forecast.propagation && effectivePropagation(forecast.propagation, copy?.place.as ?? object, copy?.finalizers);
}

/** What deleting a source would do, as far as a snapshot tells. */
export function explanationOf(
  snapshot: Snapshot,
  named: ObjectRef,
): Omit<Explanation, 'dependents' | 'contents' | 'unlisted'> {
  const view = requireView(snapshot, named);
  const { object, source, copy, hidden } = view.facts;
  const related = snapshot.relatedTo(object);
  const now = new Forecaster().forecast(view);

  const deleted = supposeDeleted(snapshot, view);
  const forecaster = new Forecaster();
  const after = deleted.view(object);
  const then = after ? forecaster.forecast(after) : { ...now, effect: 'none' as const, reason: 'it has no copy' };
  const goes = copy !== undefined && (copy.deletedAt !== undefined || removes(then));
  const ended = deleted.suppose(copyAfter(view, goes && then.effect !== 'schedule' ? { effect: 'delete' } : then));

  const alsoGoes = goes && contentWarnings[kindKey(object)];
  return {
    ...about(view.facts),
    set: view.set?.name,
    standing: assess(view.facts, view.configuration).status,
    source: source ? (source.deletedAt ? 'terminating' : 'present') : hidden ? 'hidden' : 'gone',
    copy: copy && { ...copy.place, uid: copy.uid, goes, terminating: copy.deletedAt !== undefined },
    settings: now.settings,
    now: { effect: now.effect, reason: now.reason },
    onDelete: {
      effect: then.effect,
      reason: then.reason,
      propagation: copy && then.propagation,
      goesAt: then.goesAt,
      after: then.after,
      effectivePropagation: copy && propagationOf(object, copy, then),
    },
    related: related.flatMap((it) => {
      const relatedView = ended.view(it.object);
      const forecast = relatedView && forecaster.forecast(relatedView);
      if (!forecast) return [];
      const { effect, reason } = forecast;
      const used = effect === 'none' && relatedView.facts.users?.live;
      return { ...it, goes: removes(forecast), effect, reason: used ? 'a primary still refers to it' : reason };
    }),
    warnings: [...now.warnings, ...(alsoGoes ? [alsoGoes] : [])],
  };
}

/** {@link explanationOf}, with the copy's dependents and contents on the service cluster. */
export async function explain(connection: Connection, object: ObjectRef): Promise<Explanation> {
  const concerns = ({ kinds }: SetEntry) => kinds.has(kindKey(object));
  const read = (snapshot: Snapshot) => explanationOf(snapshot, object);
  const foreseen = await surveyTarget(connection, { objects: [object] }, read, { withPeers: true, concerns });
  const { copy, onDelete } = foreseen;
  if (!copy) return { ...foreseen, dependents: [], contents: [], unlisted: [] };

  const containers = copy.goes && isContainer(object) ? [{ kind: object, name: copy.name, uid: copy.uid }] : [];
  const { owned, contents, unlisted } = await listOwned(connection, copy.namespace, containers);
  const emptied = goingAmong(contents.get(copy.uid), new Set());
  const cascades = copy.goes && onDelete.effectivePropagation !== 'orphan';
  const below = cascadeOf([...(cascades ? [copy.uid] : []), ...emptied], byOwner(owned));
  return { ...foreseen, ...branchesOf(copy.uid, contents.get(copy.uid), new Set(emptied), below), unlisted };
}
