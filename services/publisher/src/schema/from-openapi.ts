import type { JsonSchema } from './crd.ts';
import { byBytes } from './name.ts';

/** A schema of OpenAPI v2, as an API server serves it. */
interface Model {
  $ref?: string;
  description?: string;
  type?: string;
  format?: string;
  required?: string[];
  items?: Model;
  properties?: Record<string, Model>;
  additionalProperties?: Model;
  'x-kubernetes-group-version-kind'?: GroupVersionKind[];
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-patch-merge-key'?: string;
}
export type Models = Record<string, Model>;

interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

interface Context {
  models: Models;
  /** The models that are being inlined, the kind's own first. */
  within: string[];
}

const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };
const TIME = { type: 'string', format: 'date-time' };
const INT_OR_STRING = { anyOf: [{ type: 'integer' }, { type: 'string' }], 'x-kubernetes-int-or-string': true };
const DECIMAL = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;
const QUANTITY = `^${DECIMAL}(([KMGTPE]i)|[numkMGTPE]|([eE]${DECIMAL}))?$`;

/** Types whose model does not say what their JSON is. */
const SPECIAL_TYPES = new Map<string, JsonSchema>([
  ['io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta', { type: 'object', ...ANYTHING }],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.Time', TIME],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime', TIME],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.Duration', { type: 'string' }],
  ['io.k8s.apimachinery.pkg.api.resource.Quantity', { pattern: QUANTITY, ...INT_OR_STRING }],
  ['io.k8s.apimachinery.pkg.util.intstr.IntOrString', INT_OR_STRING],
  ['io.k8s.apimachinery.pkg.runtime.RawExtension', { type: 'object' }],
  ['io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSON', ANYTHING],
]);

/** Their `protocol` is a key of their list, so it needs a default. */
const PORTS = ['io.k8s.api.core.v1.ContainerPort', 'io.k8s.api.core.v1.ServicePort'];

const nameIn = (reference: string) => reference.replace('#/definitions/', '');
const unlessEmpty = <Item>(list: Item[] | undefined) => (list?.length ? list : undefined);

function inline(name: string, description: string | undefined, { models, within }: Context): JsonSchema {
  const special = SPECIAL_TYPES.get(name);
  if (special) return { description, ...special };
  if (within.includes(name)) throw new Error(`the type ${name} contains itself, which no schema in kcp can`);
  const model = models[name];
  if (!model) throw new Error(`the service cluster's OpenAPI document lacks the type ${name}`);
  return convert(model, { models, within: [...within, name] }, description);
}

function propertiesOf(model: Model, context: Context): JsonSchema['properties'] {
  const isKind = context.within.length === 1 && model['x-kubernetes-group-version-kind'] !== undefined;
  const isPort = PORTS.includes(context.within.at(-1) ?? '');
  const fieldOf = (name: string, field: Model): JsonSchema => {
    if (isKind && name === 'metadata') return { type: 'object' };
    const schema = convert(field, context);
    return isPort && name === 'protocol' ? { ...schema, default: 'TCP' } : schema;
  };
  const fields = Object.entries(model.properties ?? {}).sort(([a], [b]) => byBytes(a, b));
  return fields.length > 0 ? Object.fromEntries(fields.map(([name, it]) => [name, fieldOf(name, it)])) : undefined;
}

/** What a strategic merge patch knew of a list, in the words of server-side apply. */
function listSemanticsOf(list: Model, items: JsonSchema) {
  const strategy = list['x-kubernetes-patch-strategy'];
  const mergeKey = list['x-kubernetes-patch-merge-key'];
  const keys = list['x-kubernetes-list-map-keys'] ?? (mergeKey ? [mergeKey] : undefined);
  const mergedAs = items.properties ? 'map' : 'set';
  const byStrategy = strategy && (strategy.split(',').includes('merge') ? mergedAs : 'atomic');
  const type = list['x-kubernetes-list-type'] || byStrategy || (keys && 'map');
  // A Job's conditions are atomic and have a merge key. kcp takes keys only for a map.
  return { type, keys: type === 'map' ? keys : undefined };
}

function listOf(list: Model, context: Context): JsonSchema {
  const items = convert(list.items ?? {}, context);
  const { keys, type } = listSemanticsOf(list, items);
  const { properties } = items;
  if (keys && properties) {
    const needed = [...new Set([...(items.required ?? []), ...keys])];
    items.required = unlessEmpty(needed.filter((name) => properties[name]?.default === undefined).sort(byBytes));
  }
  return { type: 'array', items, 'x-kubernetes-list-map-keys': keys, 'x-kubernetes-list-type': type };
}

/** Keywords come in the API server's order. A field's description wins over its type's. */
function convert(model: Model, context: Context, ofField?: string): JsonSchema {
  const { $ref, type, format, items, properties, additionalProperties, required } = model;
  const description = ofField || model.description || (items ?? additionalProperties)?.description || undefined;
  if ($ref) return inline(nameIn($ref), description, context);
  if (type === 'array') return { description, ...listOf(model, context) };
  if (properties)
    return { description, type: 'object', required: unlessEmpty(required), properties: propertiesOf(model, context) };
  if (additionalProperties) return { description, type, additionalProperties: convert(additionalProperties, context) };
  return type && type !== 'object' ? { description, type, format } : { description, type, ...ANYTHING };
}

/** The structural schema of a kind that has no CRD. */
export function schemaFromOpenApi(models: Models, { group, version, kind }: GroupVersionKind): JsonSchema {
  const isWanted = (it: GroupVersionKind) => it.group === group && it.version === version && it.kind === kind;
  const name = Object.keys(models).find((it) => models[it]?.['x-kubernetes-group-version-kind']?.some(isWanted));
  if (!name) throw new Error(`the service cluster's OpenAPI document lacks ${kind} in ${version}`);
  return inline(name, undefined, { models, within: [] });
}
