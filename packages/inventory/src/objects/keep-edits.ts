import { linkKeys } from '@kascade/api';
import type { KubeObject, ManagedFields } from '@kascade/kube';
import type { Content } from './content.ts';
import { type Field, type FieldRecord, partsOf, rootField } from './field-record.ts';
import { CONTENT_MANAGER, ownedPaths } from './ownership.ts';
import { counterpartValue, graft, pointerOf } from './paths.ts';
import { otherWritersOf, ownsMetadata, writersOf } from './writers.ts';

const stepOf = ({ route }: Field) => route.at(-1) as string;

/** For `drift: keep`: the content, with the copy's own value for each field that the source has not changed. */
export function withEditsKept(content: Content, copy: KubeObject, record: FieldRecord): Content {
  const replacedWhole = new Set(ownedPaths(copy, otherWritersOf(copy)).map(pointerOf));

  function merge(wanted: Field, actual: Field | undefined): unknown {
    if (!actual) return record.changedIn(wanted).length > 0 ? wanted.value : undefined;
    if (record.holds(wanted)) return actual.value;
    const parts = partsOf(wanted);
    if (parts.length === 0) return wanted.value;

    const actualParts = new Map(partsOf(actual).map((part) => [stepOf(part), part]));
    const merged = new Map(parts.map((part) => [stepOf(part), merge(part, actualParts.get(stepOf(part)))]));
    // What was added to an atomic list or map has no owner of its own, so an apply without it would remove it.
    if (replacedWhole.has(pointerOf(actual.path))) {
      for (const [step, part] of actualParts)
        if (!merged.has(step) && record.writtenIn(part).length === 0) merged.set(step, part.value);
    }
    const kept = [...merged].filter(([, value]) => value !== undefined);
    return Array.isArray(wanted.value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  }
  return merge(rootField(content), rootField(copy)) as Content;
}

/** Whoever linked a copy wrote it from its source, as api-syncagent does under any name. */
const isAgent = (entry: ManagedFields) =>
  entry.manager === CONTENT_MANAGER || ownsMetadata(entry, 'labels', linkKeys.agentLabel);

/**
 * The same for an adopted object that has no record. What others wrote there counts as an edit. The source decides
 * the fields that the object lacks, and those that an agent wrote.
 */
export function withAdoptedValuesKept(content: Content, copy: KubeObject): Content {
  const writers = writersOf(copy);
  const fromSource = new Set(ownedPaths(copy, writers.filter(isAgent)).map(pointerOf));
  const edited = ownedPaths(copy, writers).filter(
    (path) => !fromSource.has(pointerOf(path)) && counterpartValue(copy, path, content) !== undefined,
  );
  return graft(content, copy, edited);
}
