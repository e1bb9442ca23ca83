import type { KindRef, LabelSelector } from '@kascade/api';
import type { Locator, RelatedMappingSpec } from '@kascade/api/mapping';
import type { Compiler, Expression } from './compiler.ts';
import { compileLocator, type Pair, type Primaries } from './locator.ts';
import { compileMutation } from './mutation.ts';
import { nameFormOf, spellsOut } from './names.ts';
import type { MappedObject } from './objects.ts';
import { attemptOn, type Mapped, ProblemError } from './problem.ts';

/** What to look for on the origin's side. Where both are given, both must hold. */
export interface Search {
  /** Absent where a selector or a `reference` finds the names. Those then go through the rewrite. */
  pairs?: Pair[];
  selector?: LabelSelector;
}

export interface RelatedMapping {
  /** The kind on the other side. */
  readonly copyKind: KindRef;
  /** Do not ask for a cluster-scoped kind. */
  namespaces(primaries: Primaries): Mapped<Search>;
  names(primaries: Primaries): Mapped<Search>;
  rewriteNamespace(primaries: Primaries, namespace: string): Mapped<string>;
  rewriteName(primaries: Primaries, original: MappedObject): Mapped<string>;
  /** Whether the entry itself spells out this namespace, so that no tenant chose it. */
  spellsOut(namespace: string): boolean;
  /** Likewise for the name of an original. */
  spellsOutName(name: string): boolean;
  readonly contentReadsCopy: boolean;
  /** As for a primary: see `Mapping`. */
  markWritten(content: MappedObject): Mapped<unknown>;
  /** The mutated original under the copy's kind. `copy` is the one that exists, if any. */
  content(original: MappedObject, copy?: MappedObject): Mapped<MappedObject>;
  /** The status that the copy gets under `syncStatus`: the original's, after the spec and the status steps. */
  status(original: MappedObject, copy?: MappedObject): Mapped<unknown>;
}

function ownNamespaces(field: string, origin: RelatedMappingSpec['origin']): Expression<Primaries, Search> {
  return (primaries) => {
    const [source, copy] = [primaries.source.metadata.namespace, primaries.copy.metadata.namespace];
    if (!source || !copy) {
      const message = 'a primary is cluster-scoped, so the entry must give a namespace';
      throw new ProblemError({ code: 'BadResult', field, message });
    }
    return {
      pairs: [origin === 'source' ? { origin: source, destination: copy } : { origin: copy, destination: source }],
    };
  };
}

const literalsOf = ({ template, regex, rewrite }: Locator = {}) => [
  template,
  regex?.replacement,
  rewrite?.template,
  rewrite?.regex?.replacement,
];

export async function compileRelated(
  compiler: Compiler,
  field: string,
  spec: RelatedMappingSpec,
  primaryKinds: KindRef[],
): Promise<RelatedMapping> {
  const { origin, apiVersion, kind } = spec;
  const copyKind = spec.copyAs ?? { apiVersion, kind };
  const nameForms = { origin: nameFormOf(spec), destination: nameFormOf(copyKind) };
  const namespaceForms = { origin: 'namespace', destination: 'namespace' } as const;
  const names = await compileLocator(compiler, field, spec, origin, nameForms);
  const namespaces = await compileLocator(compiler, `${field}.namespace`, spec.namespace ?? {}, origin, namespaceForms);
  const searchNamespaces = spec.namespace ? namespaces.search : ownNamespaces(`${field}.namespace`, origin);
  const specSteps = await compileMutation(compiler, `${field}.mutation.spec`, spec.mutation?.spec);
  const statusSteps = await compileMutation(compiler, `${field}.mutation.status`, spec.mutation?.status);

  const onPrimaries = attemptOn(...primaryKinds);
  const attempt = attemptOn(spec, copyKind);
  const onBoth = attemptOn(spec, ...primaryKinds);
  const inputOf = (original: MappedObject, copy: MappedObject | undefined) => ({
    self: original,
    other: () => copy ?? { ...original, ...copyKind },
  });
  return {
    copyKind,
    namespaces: (primaries) => onPrimaries((meter) => searchNamespaces(primaries, meter)),
    names: (primaries) => onPrimaries((meter) => names.search(primaries, meter)),
    rewriteNamespace: (primaries, found) => onPrimaries((meter) => namespaces.rewrite({ primaries, found }, meter)),
    rewriteName: (primaries, original) =>
      onBoth((meter) => names.rewrite({ primaries, found: original.metadata.name, original }, meter)),
    spellsOut: (namespace) => literalsOf(spec.namespace).some((pattern) => spellsOut(pattern, namespace)),
    spellsOutName: (name) => spellsOut(spec.template, name),
    contentReadsCopy: specSteps.readsOther,
    markWritten: (content) => attempt((meter) => specSteps.markWritten(content, meter)),
    content: (original, copy) =>
      attempt((meter) => ({ ...specSteps.apply(inputOf(original, copy), meter), ...copyKind })),
    status: (original, copy) =>
      attempt((meter) => {
        const mutated = specSteps.apply(inputOf(original, copy), meter);
        return statusSteps.apply({ self: mutated, other: () => mutated }, meter).status;
      }),
  };
}
