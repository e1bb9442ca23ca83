import { formatObject, type ReasonCode } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import { assess, decide } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { blockersOf, byOwner } from '../forecast/dependents.ts';
import { listOwned } from '../forecast/owned.ts';
import { About, about } from '../names/about.ts';

const Wait = z.object({
  for: z.enum(['finalizer', 'dependent', 'refusal', 'related', 'primary', 'order', 'suspension', 'agent']),
  message: z.string(),
});
type Wait = z.infer<typeof Wait>;

export const SlowDeletion = About.extend({
  since: z.string().optional(),
  waits: z.array(Wait),
  /** The copy, if its deletion is in the foreground. */
  foreground: z.object({ uid: z.string(), namespace: z.string() }).optional(),
});
export type SlowDeletion = z.infer<typeof SlowDeletion>;

const FOREGROUND = 'foregroundDeletion';
const ORDER_WAITS: readonly ReasonCode[] = ['goes-later', 'needed', 'awaits-contents'];

function* waitsOf({ facts, configuration, set }: View, snapshot: Snapshot): Iterable<Wait> {
  const { object, copy, users } = facts;
  if (set?.spec.suspend) yield { for: 'suspension', message: 'the set to be resumed' };
  const failure = set?.status.failures?.find((it) => it.object === formatObject(object));
  if (failure) yield { for: 'refusal', message: `a retry after: ${failure.message}` };

  if (copy?.deletedAt) {
    const finalizers = copy.finalizers?.filter((it) => it !== FOREGROUND) ?? [];
    for (const finalizer of finalizers) yield { for: 'finalizer', message: `the finalizer ${finalizer} on the copy` };
    if (!copy.finalizers?.length)
      yield { for: 'finalizer', message: 'the service cluster: a grace period, or the contents of a Namespace' };
    return;
  }
  const { step } = decide(facts, configuration);
  if (step.action !== 'none') {
    if (!failure) yield { for: 'agent', message: `the agent, whose next step is ${step.action}` };
  } else if (step.code === 'awaits-finalizer') {
    yield { for: 'finalizer', message: step.reason };
  } else if (step.code && ORDER_WAITS.includes(step.code)) {
    yield { for: 'order', message: step.reason };
  } else if (users?.leaving || users?.scheduled) {
    yield { for: 'primary', message: 'the copy of a primary that is on its way out, and may still need it' };
  } else if (facts.awaitsRelated) {
    for (const related of snapshot.relatedTo(object)) {
      const source = snapshot.view(related.object)?.facts.source;
      if (source?.protected || source?.returned?.cleanup)
        yield { for: 'related', message: `the related ${related.object.kind} ${related.object.name}` };
    }
  } else if (!set?.spec.suspend) yield { for: 'agent', message: step.reason };
}

/** What an object that is on its way out waits for. A hold is not counted: it is reported on its own. */
export function slowDeletionOf(view: View, snapshot: Snapshot): SlowDeletion | undefined {
  const { source, copy } = view.facts;
  const { status: standing } = assess(view.facts, view.configuration);
  const unreleased = source?.deletedAt && source.protected && standing !== 'held';
  if (standing !== 'deleting' && !copy?.deletedAt && !unreleased) return undefined;
  const inForeground = copy?.deletedAt && copy.finalizers?.includes(FOREGROUND);
  return {
    ...about(view.facts),
    since: source?.deletedAt ?? copy?.deletedAt ?? copy?.marks.schedule?.since,
    waits: [...waitsOf(view, snapshot)],
    foreground: inForeground ? { uid: copy.uid, namespace: copy.place.namespace } : undefined,
  };
}

/** Adds the dependents that block each foreground deletion, with one search for them all. */
export async function addBlockers(connection: Connection, deletions: SlowDeletion[]): Promise<void> {
  const namespaces = [...new Set(deletions.flatMap(({ foreground }) => foreground?.namespace ?? []))];
  if (namespaces.length === 0) return;
  const { owned, unlisted } = await listOwned(connection, (namespaces.length === 1 && namespaces[0]) || '');
  const index = byOwner(owned);
  for (const { foreground, waits } of deletions) {
    if (!foreground) continue;
    const messages = blockersOf(foreground.uid, index).map(({ kind, name, finalizers }) => {
      const own = finalizers.filter((it) => it !== FOREGROUND);
      return `the dependent ${kind} ${name}${own.length > 0 ? `, which has the finalizer ${own.join(', ')}` : ''}`;
    });
    if (unlisted[0]) messages.push(`perhaps dependents that cannot be listed: ${unlisted[0]}`);
    if (messages.length === 0) messages.push("the service cluster's garbage collector: no dependent is left");
    waits.push(...messages.map((message): Wait => ({ for: 'dependent', message })));
  }
}
