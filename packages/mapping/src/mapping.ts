import type { KindRef, Place } from '@kascade/api';
import type { MappingSpec } from '@kascade/api/mapping';
import type { Meter } from '@kascade/go-template/meter';
import { Compiler } from './compiler.ts';
import { compileMutation } from './mutation.ts';
import { checked, nameFormOf, spellsOut } from './names.ts';
import { compilePattern } from './naming.ts';
import type { MappedObject, Workspace } from './objects.ts';
import { attemptOn, type Mapped, type Problem } from './problem.ts';
import { compileRelated, type RelatedMapping } from './related.ts';

export interface Subject {
  /** As its author wrote it, never mutated. */
  source: MappedObject;
  /** The copy that exists, if any. */
  copy?: MappedObject;
  workspace: Workspace;
  /** Where the set's own `naming` puts the copy. */
  defaultPlace: Place;
  /** The scope of the copy's kind. */
  copyIsNamespaced: boolean;
}

/** What a source's copy is, for one entry of a set. Every answer is pure, and takes a bounded amount of work. */
export interface Mapping {
  /** The expressions that do not compile. Only the answers that need one of them fail. */
  readonly problems: readonly Problem[];
  readonly copyKind: KindRef;
  /** Whether the content may change when only the copy has. */
  readonly contentReadsCopy: boolean;
  /** Where a new copy goes. A cluster-scoped one has the namespace ''. */
  place(subject: Subject): Mapped<Place>;
  /** Whether the entry itself spells out this namespace, so that no tenant chose it. */
  spellsOut(namespace: string): boolean;
  /** The mutated source under the copy's kind. Its metadata is whatever the steps left, so trust none of it. */
  content(subject: Subject): Mapped<MappedObject>;
  /** Content, with another value wherever a `spec` step writes one, even the one that the source had. */
  markWritten(content: MappedObject): Mapped<unknown>;
  /** The status that goes back, or `undefined` for none. */
  status(subject: Subject & { copy: MappedObject }): Mapped<unknown>;
  /** In the order of the entry's `related`. */
  readonly related: readonly RelatedMapping[];
}

/** `field` is the entry's place in its set, such as `spec.resources[0]`. A broken expression is no rejection. */
export async function compileMapping(spec: MappingSpec, field: string): Promise<Mapping> {
  const compiler = new Compiler();
  const copyKind = spec.copyAs ?? { apiVersion: spec.apiVersion, kind: spec.kind };
  const kinds = [{ apiVersion: spec.apiVersion, kind: spec.kind }, copyKind];
  const attempt = attemptOn(...kinds);
  const namespacePattern = await compilePattern(compiler, `${field}.naming.namespace`, spec.naming?.namespace);
  const namePattern = await compilePattern(compiler, `${field}.naming.name`, spec.naming?.name);
  const specSteps = await compileMutation(compiler, `${field}.mutation.spec`, spec.mutation?.spec);
  const statusSteps = await compileMutation(compiler, `${field}.mutation.status`, spec.mutation?.status);
  const related: RelatedMapping[] = [];
  for (const [index, entry] of (spec.related ?? []).entries()) {
    related.push(await compileRelated(compiler, `${field}.related[${index}]`, entry, kinds));
  }

  function uncheckedPlace(object: MappedObject, subject: Subject, meter: Meter): Place {
    const { workspace, defaultPlace, copyIsNamespaced } = subject;
    return {
      namespace: copyIsNamespaced ? (namespacePattern?.({ object, workspace }, meter) ?? defaultPlace.namespace) : '',
      name: namePattern?.({ object, workspace }, meter) ?? defaultPlace.name,
    };
  }

  /** Until there is a copy, the steps see the source under the copy's kind and name in its stead. */
  function standIn(subject: Subject): MappedObject {
    const { source, defaultPlace } = subject;
    // The naming may need a field that only the steps add.
    const named = attempt((meter) => uncheckedPlace(source, subject, meter));
    const { namespace, name } = named.outcome === 'mapped' ? named.value : defaultPlace;
    return { ...source, ...copyKind, metadata: { ...source.metadata, name, namespace: namespace || undefined } };
  }

  const mutate = (subject: Subject, meter: Meter) =>
    specSteps.apply({ self: subject.source, other: () => subject.copy ?? standIn(subject) }, meter);

  function place(subject: Subject, meter: Meter): Place {
    const object = namespacePattern || namePattern ? mutate(subject, meter) : subject.source;
    const { namespace, name } = uncheckedPlace(object, subject, meter);
    if (subject.copyIsNamespaced) checked(namespace, 'namespace', `${field}.naming.namespace`);
    if (namePattern) checked(name, nameFormOf(copyKind), `${field}.naming.name`);
    return { namespace, name };
  }

  return {
    problems: compiler.problems,
    copyKind,
    contentReadsCopy: specSteps.readsOther,
    related,
    place: (subject) => attempt((meter) => place(subject, meter)),
    spellsOut: (namespace) => spellsOut(spec.naming?.namespace, namespace),
    content: (subject) => attempt((meter) => ({ ...mutate(subject, meter), ...copyKind })),
    markWritten: (content) => attempt((meter) => specSteps.markWritten(content, meter)),
    status: (subject) =>
      attempt((meter) => statusSteps.apply({ self: subject.copy, other: () => mutate(subject, meter) }, meter).status),
  };
}
