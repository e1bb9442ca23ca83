import { kindKey, ObjectRef } from '@kascade/api';
import type { SetEntry, Snapshot, View } from '@kascade/inventory';
import { z } from 'zod';
import type { Connection } from './connection.ts';
import { isSpellingOf } from './names/spelling.ts';
import { requireSet, requireView, survey } from './survey.ts';

const WholeSet = z.strictObject({
  set: z.string(),
  namespace: z.string().optional(),
  /** A path or a cluster name. */
  workspace: z.string().optional(),
  /** As kubectl spells it. */
  kind: z.string().optional(),
});
type WholeSet = z.infer<typeof WholeSet>;

/** What an action is for: objects by name, or all that it applies to in a set, which may be narrowed. */
export const Target = z.union([z.strictObject({ objects: z.array(ObjectRef) }), WholeSet]);
export type Target = z.infer<typeof Target>;

function isWithin({ set, namespace, workspace, kind }: WholeSet, view: View): boolean {
  const { object, workspacePath } = view.facts;
  if (view.set?.name !== set) return false;
  if (namespace !== undefined && namespace !== object.namespace) return false;
  if (workspace !== undefined && workspace !== object.workspace && workspace !== workspacePath) return false;
  return kind === undefined || isSpellingOf(kind, object);
}

export function viewsIn(snapshot: Snapshot, target: Target): View[] {
  if ('objects' in target) return target.objects.map((object) => requireView(snapshot, object));
  requireSet(snapshot, target.set);
  return snapshot.views().filter((view) => isWithin(target, view));
}

/** Hands `read` a snapshot that holds the target. */
export function surveyTarget<Result>(
  connection: Connection,
  target: Target,
  read: (snapshot: Snapshot, target: Target) => Result,
): Promise<Result> {
  const concerns = ({ name, kinds }: SetEntry) =>
    'objects' in target ? target.objects.some((object) => kinds.has(kindKey(object))) : name === target.set;
  return survey(connection, { concerns }, (snapshot) => read(snapshot, target));
}
