import { type KindRef, kindKey, type MappingFailure, sameJson } from '@kascade/api';
import { isFields, type KubeObject } from '@kascade/kube';
import { formatProblem, type MappedObject, type Problem, summarised } from '@kascade/mapping';
import { leftOutPaths } from './authored.ts';
import { type Content, portableContentOf } from './content.ts';
import { clipped } from './depth.ts';
import { counterpart, counterpartValue, type Path, valueAt, withoutPaths } from './paths.ts';

const MAX_DETAIL = 1000;

export const failureOf = (problem: Problem): MappingFailure => ({
  summary: formatProblem(summarised(problem)),
  costly: problem.code === 'TooCostly' || undefined,
  detail: formatProblem({ ...problem, message: problem.message.slice(0, MAX_DETAIL) }),
});

/** An object as expressions see it: without what changes with every write, and with the kind that a list leaves out. */
export function forExpressions({ apiVersion, kind }: KindRef, object: KubeObject): MappedObject {
  const { managedFields: _owners, resourceVersion: _version, ...metadata } = object.metadata;
  return clipped({ ...object, apiVersion, kind, metadata });
}

/** The parts at a path of `before` that `after` still has as they were. */
function unchangedIn(before: unknown, after: unknown, path: Path): Path[] {
  const [was, is] = [valueAt(before, path), counterpartValue(before, path, after)];
  if (sameJson(was, is)) return [path];
  return isFields(was) && isFields(is)
    ? Object.keys(was).flatMap((key) => unchangedIn(before, after, [...path, key]))
    : [];
}

export interface Mutated {
  /** The result of the steps, under the copy's kind. */
  object: MappedObject;
  /** The same, with another value wherever a step writes one. */
  marked?: unknown;
}

/**
 * What a copy is written from under a mapping. The steps may read what the source's cluster filled in, but that stays
 * behind unless one of them writes it.
 */
export function mappedContentOf(kind: KindRef, given: KubeObject, copyKind: KindRef, mutated: Mutated): Content {
  const source = clipped(given);
  const all = portableContentOf(kindKey(kind), source);
  const content = portableContentOf(kindKey(copyKind), clipped(mutated.object) as KubeObject);
  const untouched = leftOutPaths(kind, source, all).flatMap((path) =>
    unchangedIn(all, mutated.marked ?? content, path),
  );
  const inContent = untouched.map((path) => counterpart(all, path, content)).filter((path) => path !== undefined);
  return withoutPaths(content, inContent);
}
