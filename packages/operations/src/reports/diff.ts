import { addressOf, type Facts, kindKey, ObjectRef, Place } from '@kascade/api';
import {
  changesOfUpdate,
  type Difference,
  desiredContent,
  differencesOf,
  failureOf,
  pointerOf,
  projectedContent,
  projectionOf,
  type View,
} from '@kascade/inventory';
import { allWorkspaces, type KubeObject, oneWorkspace, stringifyJson } from '@kascade/kube';
import { assess, contentStateOf, fateOf } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { inParallel } from '../in-parallel.ts';
import { About, about } from '../names/about.ts';
import { missingKinds, requireSet, requireView, survey } from '../survey.ts';
import { surveyTarget, viewsIn } from '../target.ts';

export const DiffRequest = z.union([
  z.strictObject({ object: ObjectRef }),
  z.strictObject({ set: z.string().optional(), namespace: z.string().optional(), workspace: z.string().optional() }),
]);
export type DiffRequest = z.infer<typeof DiffRequest>;

/** Each value is JSON text, or `***` where it is masked. It is left out on the side that lacks the field. */
export const FieldDiff = z.object({
  pointer: z.string(),
  copy: z.string().optional(),
  source: z.string().optional(),
  masked: z.boolean().optional(),
});
export type FieldDiff = z.infer<typeof FieldDiff>;

export const ObjectDiff = About.extend({
  set: z.string().optional(),
  /** `missing`: the source has no copy. `extra`: the copy is not wanted any more, and is not retained. */
  state: z.enum(['changed', 'missing', 'extra']),
  /** The copy; for a missing one, an object in its place that could be adopted. */
  comparedWith: Place.optional(),
  fields: z.array(FieldDiff),
  /** Why its mapping fails. Then no field is compared. */
  problem: z.string().optional(),
});
export type ObjectDiff = z.infer<typeof ObjectDiff>;

export const DiffReport = z.object({
  objects: z.array(ObjectDiff),
  /** Kinds that a side does not serve. Silence about them would read as no difference. */
  warnings: z.array(z.string()),
});
export type DiffReport = z.infer<typeof DiffReport>;

const MASK = '***';

/** A Secret's annotations are masked too, since tools keep whole manifests in them. */
function isPublicInSecret([field, below]: Difference['path'], { mapped }: Facts): boolean {
  if (field === 'apiVersion' || field === 'kind') return true;
  // A mapping's steps can write a value anywhere.
  if (mapped?.content !== undefined) return false;
  return field === 'type' || field === 'immutable' || (field === 'metadata' && below === 'labels');
}

function fieldDiffOf({ path, actual, wanted }: Difference, masked: boolean): FieldDiff {
  const text = (value: unknown) => (value === undefined ? undefined : masked ? MASK : stringifyJson(value));
  return { pointer: pointerOf(path), copy: text(actual), source: text(wanted), masked: masked || undefined };
}

/** Undefined for an object that is as it should be. That takes no request to tell. */
function stateOf({ facts, configuration }: View): ObjectDiff['state'] | undefined {
  const { status } = assess(facts, configuration);
  if (facts.return || status === 'unmanaged' || status === 'hidden') return undefined;
  const fate = fateOf(facts, configuration);
  if (!fate.wanted) return facts.copy && status !== 'retained' ? 'extra' : undefined;
  if (!facts.copy) return 'missing';
  const content = contentStateOf(facts.object, fate.resource, fate.source, facts.copy, facts.mapped);
  return content === 'current' && !facts.mapped?.failure ? undefined : 'changed';
}

/** How the object in the copy's place, if any, differs from what a wanted source says. */
function compare(
  { set, facts, configuration }: View,
  source: KubeObject,
  existing: KubeObject | undefined,
): { differences: Difference[]; problem?: string } {
  const { object, copy, mapped } = facts;
  if (mapped?.failure) return { differences: [], problem: mapped.failure.detail ?? mapped.failure.summary };
  const projection = projectionOf(set, facts, source, existing);
  const mutated = projection && projectedContent(projection);
  if (mutated?.outcome === 'failed') return { differences: [], problem: failureOf(mutated.problem).detail };

  const fate = fateOf(facts, configuration);
  const kind = mapped?.as ?? object;
  const origin = {
    kind,
    sourceKind: object,
    resource: fate.wanted ? fate.resource : undefined,
    source,
    mapped: mutated?.value,
  };
  const present = copy ? (copy.place.as ?? object) : kind;
  if (kindKey(present) !== kindKey(kind)) {
    const ofKind = ['apiVersion', 'kind'] as const;
    const changed = ofKind.map((field) => ({ path: [field], actual: present[field], wanted: kind[field] }));
    const differences = [
      ...changed.filter((it) => it.actual !== it.wanted),
      ...differencesOf(desiredContent(origin), existing),
    ];
    return { differences };
  }
  const content = desiredContent({ ...origin, copy: existing });
  return {
    differences: existing ? changesOfUpdate(content, { ...origin, copy: existing }) : differencesOf(content, undefined),
  };
}

async function diffOf(connection: Connection, view: View, state: ObjectDiff['state']): Promise<ObjectDiff | undefined> {
  const { object, endpoint, copy, occupant, servedAs, mapped } = view.facts;
  const fate = fateOf(view.facts, view.configuration);
  const isAdoptable = occupant && (!occupant.link || occupant.link.legacy);
  const place = copy?.place ?? (isAdoptable ? occupant.place : undefined);
  const address = place && addressOf(object, place);
  const client = endpoint
    ? oneWorkspace(allWorkspaces(connection.source, endpoint), object.workspace)
    : connection.source;
  const [source, existing] = await Promise.all([
    fate.wanted ? client.get({ ...object, apiVersion: servedAs?.source ?? object.apiVersion }) : undefined,
    address && connection.service.get({ ...address, apiVersion: servedAs?.service ?? address.apiVersion }),
  ]);

  const { differences, problem } = source
    ? compare(view, source, existing)
    : { differences: differencesOf({}, existing) };
  const isSecret = [object, address, mapped?.as].some((kind) => kind && kindKey(kind) === 'Secret');
  const fields = differences.map((it) => fieldDiffOf(it, isSecret && !isPublicInSecret(it.path, view.facts)));
  // The agent may have caught up since the lists were read, or only an ignored field has changed.
  if (state === 'changed' && fields.length === 0 && !problem) return undefined;
  return { ...about(view.facts), set: view.set?.name, state, comparedWith: place, fields, problem };
}

/** In the order of the views. One that is as it should be has none. */
export async function diffsOf(connection: Connection, views: View[]): Promise<ObjectDiff[]> {
  const found = new Map<View, ObjectDiff | undefined>();
  await inParallel(views, async (view) => {
    const state = stateOf(view);
    if (state) found.set(view, await diffOf(connection, view, state));
  });
  return views.flatMap((view) => found.get(view) ?? []);
}

function viewsFor(connection: Connection, request: DiffRequest): Promise<{ views: View[]; warnings: string[] }> {
  if ('object' in request) {
    const { object } = request;
    return surveyTarget(connection, { objects: [object] }, (snapshot) => ({
      views: [requireView(snapshot, object)],
      warnings: [],
    }));
  }
  const concerns = ({ name }: { name: string }) => name === (request.set ?? name);
  return survey(connection, { concerns }, (snapshot) => {
    const sets = request.set === undefined ? snapshot.catalog.sets : [requireSet(snapshot, request.set)];
    const kinds = sets.flatMap((set) => [...set.kinds.keys()]);
    const views = sets.flatMap(({ name }) => viewsIn(snapshot, { ...request, set: name }));
    return { views, warnings: missingKinds(snapshot, kinds) };
  });
}

/** How copies differ from what their sources say, field by field. It only reads. */
export async function diff(connection: Connection, request: DiffRequest): Promise<DiffReport> {
  const { views, warnings } = await viewsFor(connection, request);
  return { objects: await diffsOf(connection, views), warnings };
}
