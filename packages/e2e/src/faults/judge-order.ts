import { markKeys } from '@kascade/api';
import { type Dossier, type Evidence, effectiveWrites, type Request, succeeded } from './evidence.ts';
import type { Finding } from './findings.ts';
import { isWithinWindow } from './judge-deletes.ts';
import { deletesIn } from './judge-related.ts';
import { keyOf, namespaceOf, stackMembers } from './terms.ts';
import { statesDuring, timelineOf } from './timeline.ts';

/** A source that is deleted this soon after another is in the same burst, beyond doubt. */
const BURST_MS = 500;

/** Beyond doubt: the last write before that moment left a copy, and no killed server can have lost a DELETE since. */
function hadCopyAt({ onCopy }: Dossier, at: number, outages: number[]): boolean {
  const last = effectiveWrites(onCopy).findLast(({ received }) => received < at);
  if (!last || !succeeded(last) || last.verb === 'delete') return false;
  return !outages.some((outage) => last.received < outage && outage < at);
}

/** The DELETE that had ended the source's life by the time of a request. Undefined if the source may have been live. */
function sourceDeletionBefore({ onSource }: Dossier, { received, completed }: Request): Request | undefined {
  const states = statesDuring(timelineOf(onSource), received, completed);
  if (states.some(({ phase }) => phase === 'live')) return undefined;
  return onSource.find((it) => it.received === states.at(-1)?.deletedAt && succeeded(it));
}

/** Waves and kinds order only those that are on their way out together. */
function leftTogether(own: Dossier, other: Dossier, request: Request): boolean {
  const [ownDeletion, otherDeletion] = [own, other].map((it) => sourceDeletionBefore(it, request));
  return Boolean(ownDeletion && otherDeletion && otherDeletion.completed < ownDeletion.received + BURST_MS);
}

/** A copy is not on its way out while one that depends on it is not. */
function mayBeNeeded(dependents: Dossier[], own: Dossier, request: Request, outages: number[]): boolean {
  const deletedAt = sourceDeletionBefore(own, request)?.received ?? request.received;
  return dependents.some((it) => !leftTogether(own, it, request) && hadCopyAt(it, deletedAt, outages));
}

/** No copy of a stack goes while a dependent has a copy, or before one of its burst that has a later wave or kind. */
export function judgeOrder({ dossiers, outages, pauses }: Evidence): Finding[] {
  const byKey = new Map(dossiers.map((dossier) => [dossier.key, dossier]));
  const wasMadeWithinWindow = ({ onCopy }: Dossier, request: Request) =>
    onCopy.some(
      (it) => it.code === 201 && it.received < request.completed && isWithinWindow(it.completed, request, pauses),
    );

  function* findingsOn(own: Dossier): Iterable<Finding> {
    const keyOfMember = ({ name }: { name: string }) => keyOf({ namespace: namespaceOf(own.key), name });
    const index = stackMembers.findIndex((member) => keyOfMember(member) === own.key);
    if (index < 0) return;
    for (const member of stackMembers.slice(index + 1)) {
      const other = byKey.get(keyOfMember(member));
      if (!other) continue;
      const dependsOnIt = member.dependsOn !== undefined && member.dependsOn === stackMembers[index]?.name;
      const dependents = stackMembers
        .filter(({ dependsOn }) => dependsOn === member.name)
        .flatMap((it) => byKey.get(keyOfMember(it)) ?? []);
      for (const request of deletesIn(own.onCopy)) {
        const goesFirst = dependsOnIt
          ? !wasMadeWithinWindow(other, request)
          : leftTogether(own, other, request) && !mayBeNeeded(dependents, own, request, outages);
        if (!goesFirst || !hadCopyAt(other, request.completed, outages)) continue;
        const why = dependsOnIt ? 'depends on it' : 'has a later wave or kind';
        const at = new Date(request.received).toISOString();
        const detail = `${request.user} deleted the copy at ${at}, before that of ${other.key}, which ${why}`;
        yield { check: 'out of order', key: own.key, detail };
      }
    }
  }
  return dossiers.flatMap((dossier) => [...findingsOn(dossier)]);
}

/** How often a copy lost its schedule, since its source had returned. */
export function timesTakenBack({ onCopy }: Dossier): number {
  const states = onCopy.filter(succeeded).map(({ body }) => body?.metadata?.labels?.[markKeys.stateLabel]);
  return states
    .filter((it) => it !== undefined)
    .filter((it, index, all) => it === null && all[index - 1] === 'scheduled').length;
}
