import { sameJson } from '@kascade/api';
import { mutationOf } from './mutation.ts';
import { apiVersionOf, type KindOf, relatedKindOf, relatedTypesOf, type Side } from './related-types.ts';
import { below, type Refuse } from './remarks.ts';
import type { Related } from './schema.ts';
import { selectorOf } from './selector.ts';

type Locator = NonNullable<Related['object']['namespace']>;

function rewriteOf({ rewrite }: NonNullable<Locator['selector']>) {
  if (rewrite?.regex) return { regex: rewrite.regex };
  const template = rewrite?.template?.template;
  const keepsTheName = template === undefined || /^\{\{\s*\.Value\s*\}\}$/.test(template);
  return keepsTheName ? undefined : { template };
}

/** Of several ways to find names, api-syncagent takes the first in this order. */
function locatorOf({ reference, selector, template }: Locator, refuse: Refuse) {
  if (reference) return { path: reference.path, regex: reference.regex ?? undefined };
  if (selector) {
    return {
      selector:
        selectorOf(selector) ?? refuse(['selector'], 'an empty selector would take every object: give it a label'),
      rewrite: rewriteOf(selector),
    };
  }
  return template ?? refuse([], 'give one of reference, selector, template');
}

function kindsOf(related: Related, kindOf: KindOf | undefined, refuse: Refuse) {
  if (!related.kind && !(related.version && related.resource)) return refuse([], 'give version and resource');
  const types = relatedTypesOf(related);
  const kindOn = (side: Side, path: string[]) => {
    const { group, version, resource } = types[side];
    const where = side === 'source' ? 'in kcp' : 'on the service cluster';
    const apiVersion = apiVersionOf(group, version);
    const kind = relatedKindOf(types, side, kindOf);
    return kind
      ? { apiVersion, kind }
      : refuse(path, `no kind is known for ${resource} of ${apiVersion} ${where}: its CRD is needed`);
  };
  const [from, to] = related.origin === 'kcp' ? (['source', 'service'] as const) : (['service', 'source'] as const);
  const original = kindOn(from, ['resource']);
  const copy = original && kindOn(to, ['projection']);
  return { ...original, copyAs: sameJson(original, copy) ? undefined : copy };
}

/** An entry of a set's `related`. */
export function relationOf(related: Related, kindOf: KindOf | undefined, refuse: Refuse) {
  const { identifier, origin, object, cleanup, syncStatus } = related;
  return {
    name: identifier,
    origin: origin === 'kcp' ? 'source' : origin,
    ...kindsOf(related, kindOf, refuse),
    ...locatorOf(object, below(refuse, 'object')),
    namespace: object.namespace ? locatorOf(object.namespace, below(refuse, 'object', 'namespace')) : undefined,
    mutation: mutationOf(related.mutation, refuse),
    syncStatus: syncStatus || undefined,
    // api-syncagent removes the copy of an object from kcp with its primary, whatever `cleanup` says.
    ...(origin === 'service' && { ownership: 'any', cleanup }),
  };
}
