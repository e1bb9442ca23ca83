import { kindKey, markKeys, sameJson } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { leftOutPaths } from './authored.ts';
import { type Content, contentOf, ownedContentOf, strip } from './content.ts';
import { clipped, whole } from './depth.ts';
import { filledInPaths } from './filled-in.ts';
import { allocationsOf } from './generated.ts';
import { withAdoptedValuesKept, withEditsKept } from './keep-edits.ts';
import { originalOf, type Pairing, pathsLeftToCopy, recordOf } from './left-to-copy.ts';
import { CONTENT_MANAGER, entriesOf, fieldSetOf, ownedPaths, uncoveredPaths } from './ownership.ts';
import { counterpart, counterpartValue, graft, isWithin, overlaps, type Path, valueAt, withoutPaths } from './paths.ts';
import { otherWritersOf } from './writers.ts';

/** Gives labels and annotations a place to be grafted on. */
const withMetadata = (content: Content): Content => ({
  ...content,
  metadata: { labels: {}, annotations: {}, ...content.metadata },
});

const ownPaths = (copy: KubeObject): Path[] => ownedPaths(copy, entriesOf(copy, CONTENT_MANAGER));

/** The parts of a copy that Kascade does not own. */
const foreignPaths = (copy: KubeObject): Path[] =>
  uncoveredPaths(strip(copy), [{ '.': {}, ...fieldSetOf(entriesOf(copy, CONTENT_MANAGER)) }]);

/**
 * An apply removes what it stops naming. So a filled-in field that Kascade owns is named still: one that an earlier
 * release copied, for as long as the source has it, and one that the service cluster put inside a value of Kascade's.
 */
function withFilledInButOwned(content: Content, { kind, sourceKind = kind, source, mapped, copy }: Pairing): Content {
  const [all, owned] = [contentOf(kindKey(sourceKind), source), ownedContentOf(copy)];
  const isMutated = (path: Path) => mapped && counterpartValue(all, path, mapped) !== undefined;
  const copied = leftOutPaths(sourceKind, source).flatMap((path) => {
    if (isMutated(path)) return [];
    const there = counterpart(all, path, owned);
    return there && sameJson(valueAt(all, path), valueAt(owned, there)) ? [there] : [];
  });
  const own = ownPaths(copy);
  const inside = filledInPaths(kindKey(kind), copy).filter((path) => own.some((it) => overlaps(it, path)));
  return graft(graft(withMetadata(content), owned, copied), copy, inside);
}

/** Takes these paths of the copy out of the content, and so out of an apply, but removes nothing from the copy. */
function leaveToCopy(content: Content, copy: KubeObject, paths: Path[]): Content {
  if (paths.length === 0) return content;
  const inContent = paths.map((path) => counterpart(copy, path, content)).filter((path) => path !== undefined);
  const [own, others] = [ownPaths(copy), ownedPaths(copy, otherWritersOf(copy))];
  const isOwn = (path: Path) => own.some((it) => overlaps(it, path));
  // A part of an atomic value cannot be left out, only be sent as it is.
  const isInAtomic = (path: Path) => others.some((it) => it.length < path.length && isWithin(path, it));

  const owned = paths.filter(isOwn);
  const foreignWithin = foreignPaths(copy).filter((path) => owned.some((it) => isWithin(path, it)));
  const left = graft(withMetadata(withoutPaths(content, inContent)), copy, paths.filter(isInAtomic));
  return graft(left, withoutPaths(copy, foreignWithin), owned);
}

function withEdits(authored: Content, pairing: Pairing): Content {
  const { copy } = pairing;
  const record = recordOf(pairing, authored);
  if (record) return withEditsKept(authored, copy, record);
  const isUnwritten = copy.metadata.annotations?.[markKeys.digest] === undefined;
  return isUnwritten ? withAdoptedValuesKept(authored, copy) : authored;
}

/**
 * What a copy should hold, as the content of an apply: what the source's author wrote, less what is left to the copy.
 * Without `copy`, what a new one is made from. It throws if the content is nested too deep to be written.
 */
export function desiredContent({ copy: existing, ...given }: Omit<Pairing, 'copy'> & Partial<Pairing>): Content {
  const source = clipped(given.source);
  const authored = whole(originalOf({ ...given, source }));
  if (!existing) return authored;

  const copy = clipped(existing);
  const pairing = { ...given, source, copy };
  const edited = given.resource?.drift === 'keep' ? withEdits(authored, pairing) : authored;
  const carried = withFilledInButOwned(edited, pairing);
  return strip(leaveToCopy(carried, copy, pathsLeftToCopy(pairing)));
}

/**
 * The same content for a PUT, which drops what it does not carry. It carries what the service cluster filled in and
 * what is left to the copy; with `additions`, also the fields that others added, as an apply would leave them.
 */
export function contentForPut(content: Content, pairing: Pairing, { additions = false } = {}): Content {
  const { kind } = pairing;
  const copy = clipped(pairing.copy);
  // A Service's server keeps its own allocations through a PUT, and knows which of them the new type still needs.
  const allocated =
    kindKey(kind) === 'Service' ? [...allocationsOf(copy), ['spec', 'ipFamilies'], ['spec', 'ipFamilyPolicy']] : [];
  const isUnclaimed = (path: Path) => {
    const there = counterpart(copy, path, content);
    const isWanted = there !== undefined && valueAt(content, there) !== undefined;
    return !isWanted && !allocated.some((it) => isWithin(path, it));
  };
  const added = additions ? [...foreignPaths(copy), ...ownedPaths(copy, otherWritersOf(copy))] : [];
  const kept = [
    ...[...leftOutPaths(kind, copy), ...added].filter(isUnclaimed),
    ...pathsLeftToCopy({ ...pairing, copy }),
  ];
  return strip(graft(withMetadata(content), copy, kept));
}
