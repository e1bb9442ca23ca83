import { finalizerOf, markKeys, sameJson } from '@kascade/api';
import { approvalIn } from './approvals.ts';
import { type Dossier, type Evidence, mayHaveSucceeded, succeeded } from './evidence.ts';
import type { Finding } from './findings.ts';
import { judgeRelatedState } from './judge-related.ts';
import { AGENT, type Content, isSelected, roleOf, syncOptions } from './terms.ts';
import { type SourceState, timelineOf } from './timeline.ts';

/** The kinds of copy that may outlast their source's deletion. */
export const leftovers = ['retained', 'held', 'stray'] as const;

export function leftoverOf({ source, copy }: Dossier): (typeof leftovers)[number] | undefined {
  if (copy?.metadata.labels?.[markKeys.stateLabel] === 'retained') return 'retained';
  if (copy?.metadata.labels?.[markKeys.heldLabel]) return 'held';
  return copy && !source ? 'stray' : undefined;
}

/** The last thing that happened to the copy is that it was written for this source, before that was deleted. */
function hadCopyWhenDeleted({ onCopy }: Dossier, { life, deletedAt = 0 }: SourceState): boolean {
  const last = onCopy.findLast((it) => mayHaveSucceeded(it) && (it.verb === 'delete' || it.body?.data));
  return last !== undefined && succeeded(last) && last.body?.data?.life === life && last.completed < deletedAt;
}

function awaitsApproval({ source, copy }: Dossier, last: SourceState | undefined): boolean {
  const { [markKeys.hold]: hold, [markKeys.approved]: approved } = copy?.metadata.annotations ?? {};
  return Boolean(source && last?.options === syncOptions.confirm && hold && JSON.parse(hold).id !== approved);
}

function* problemsOf(dossier: Dossier): Iterable<[Finding['check'], string]> {
  const { source, copy } = dossier;
  const timeline = timelineOf(dossier.onSource);
  const leftover = leftoverOf(dossier);

  if (copy?.metadata.deletionTimestamp) yield ['stuck finalizer', 'the copy is still terminating'];
  if (source?.metadata.deletionTimestamp) {
    if (!awaitsApproval(dossier, timeline.at(-1))) yield ['stuck finalizer', 'the source is still terminating'];
  } else if (source && leftover !== 'retained') {
    if (!sameJson(copy?.data, source.data)) yield ['out of sync', copy ? 'the copy is behind' : 'there is no copy'];
    else if (!source.metadata.finalizers?.includes(finalizerOf(AGENT)))
      yield ['lost protection', 'the source has a copy and no finalizer'];
  }

  for (const life of new Set(timeline.map((state) => state.life))) {
    const ending = timeline.filter((state) => state.life === life && state.deletedAt);
    const last = ending.at(-1);
    if (!last) continue;
    const always = (options: string) => ending.every((state) => state.options === options);
    const isItsCopy = (copy?.data as Content | undefined)?.life === life;

    if (leftover === 'retained' && isItsCopy && !timeline.some(({ options }) => options === syncOptions.protect))
      yield ['leftover copy', 'the copy is retained, and no source asked for that'];
    if (last.abandoned || !hadCopyWhenDeleted(dossier, last)) continue;
    if (always(syncOptions.protect) && leftover !== 'retained')
      yield ['lost protection', `the source said ${syncOptions.protect}, and no copy is retained`];
    else if (always(syncOptions.confirm) && !copy && !dossier.onCopy.some(approvalIn))
      yield ['lost protection', 'the copy has gone, and nobody approved that'];
    else if (leftover === 'stray' && isItsCopy) yield ['leftover copy', 'the source was released before its copy went'];
  }
}

/** What is wrong with the objects as they are. Until the agent has caught up, these findings come and go. */
export function judgeState({ dossiers, reported }: Evidence): Finding[] {
  const miscounts = leftovers.flatMap((leftover): Finding | [] => {
    const count = dossiers.filter(
      (dossier) => roleOf(dossier.key) === 'plain' && leftoverOf(dossier) === leftover,
    ).length;
    const detail = `${count} copies are ${leftover}, and the sets report ${reported[leftover]}`;
    return count === reported[leftover] ? [] : { check: 'leftover copy', key: 'status', detail };
  });
  const problems = dossiers
    .filter(isSelected)
    .flatMap((dossier) => [...problemsOf(dossier)].map(([check, detail]) => ({ check, key: dossier.key, detail })));
  return [...problems, ...judgeRelatedState(dossiers), ...miscounts];
}
