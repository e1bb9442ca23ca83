import { kindKey } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import { matchesWorkspace, NAMESPACE } from '@kascade/rules';
import { z } from 'zod';
import { isSpellingOf } from './names/spelling.ts';

/** A part of a set, as the source names it. */
export const Narrowing = z.strictObject({
  namespace: z.string().optional(),
  /** A path or a cluster name. A last `*` matches all below. */
  workspace: z.string().optional(),
  /** As kubectl spells it. */
  kind: z.string().optional(),
});
export type Narrowing = z.infer<typeof Narrowing>;

/** A misspelt workspace must not pass for one that is in order. One that is gone is known by its copies. */
function assertKnownWorkspace(snapshot: Snapshot, views: View[], name: string): void {
  if (!snapshot.onKcp) throw new Error('--workspace is for kcp: pass --endpoint-slice too');
  const isBound = snapshot.workspaces().some(({ workspace, path }) => name === workspace || name === path);
  if (isBound || views.some(({ facts }) => matchesWorkspace([name], facts))) return;
  throw new Error(`no workspace ${name} binds the APIExport or has a copy: if it is gone, give its cluster name`);
}

/** A Namespace counts as being in itself. */
const namespaceOf = ({ object }: View['facts']) => (kindKey(object) === NAMESPACE ? object.name : object.namespace);

export function narrow(snapshot: Snapshot, views: View[], { namespace, workspace, kind }: Narrowing): View[] {
  if (workspace !== undefined) assertKnownWorkspace(snapshot, views, workspace);
  return views.filter(
    ({ facts }) =>
      (namespace === undefined || namespace === namespaceOf(facts)) &&
      (workspace === undefined || matchesWorkspace([workspace], facts)) &&
      (kind === undefined || isSpellingOf(kind, facts.object)),
  );
}
