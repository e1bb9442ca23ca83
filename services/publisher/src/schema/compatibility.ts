import { isFields } from '@kascade/kube';
import type { JsonSchema } from './crd.ts';
import type { SchemaSpec } from './manifest.ts';

const keepsUnknown = (schema: JsonSchema) =>
  schema['x-kubernetes-preserve-unknown-fields'] === true || schema.additionalProperties === true;

const valuesOf = ({ additionalProperties }: JsonSchema) =>
  isFields(additionalProperties) ? (additionalProperties as JsonSchema) : undefined;

function fits(before: JsonSchema, after: JsonSchema): boolean {
  if (after['x-kubernetes-int-or-string']) return [undefined, 'integer', 'string'].includes(before.type);
  return !after.type || before.type === after.type || (before.type === 'integer' && after.type === 'number');
}

function* lossesIn(path: string, before: JsonSchema, after: JsonSchema): Iterable<string> {
  if (!fits(before, after)) return yield `${path} becomes of type ${after.type ?? 'int-or-string'}`;

  function* below(step: string, field: JsonSchema, successor: JsonSchema | undefined) {
    if (successor) yield* lossesIn(`${path}${step}`, field, successor);
    else if (!keepsUnknown(after)) yield `${path}${step} is dropped`;
  }
  for (const [name, field] of Object.entries(before.properties ?? {}))
    yield* below(`.${name}`, field, after.properties?.[name] ?? valuesOf(after));
  if (before.items) yield* below('[]', before.items, after.items);
  const values = valuesOf(before) ?? (keepsUnknown(before) ? {} : undefined);
  if (values) yield* below('.*', values, valuesOf(after));
}

/** The server keeps the first three whatever a schema says, and the status comes from the copy. */
function authoredPart(schema: JsonSchema = {}): JsonSchema {
  const { apiVersion: _a, kind: _k, metadata: _m, status: _s, ...properties } = schema.properties ?? {};
  return { ...schema, properties };
}

/** Sources are read in the stored version, and kcp converts nothing: it prunes what that version has no field for. */
function lossesByNewStorage(before: SchemaSpec, after: SchemaSpec): string[] {
  const [from, to] = [before, after].map(({ versions }) => versions.find(({ storage }) => storage));
  if (!from || !to || from.name === to.name) return [];
  const losses = lossesIn(from.name, authoredPart(from.schema), authoredPart(to.schema));
  return [...losses].map((loss) => `${loss} when read as ${to.name}`);
}

/** The changes by which kcp would hide objects that tenants have, or prune what they wrote. */
export function breakingChanges(before: SchemaSpec, after: SchemaSpec): string[] {
  const changes: string[] = [];
  if (before.scope !== after.scope) changes.push(`the scope becomes ${after.scope}`);
  if (before.names.kind !== after.names.kind) changes.push(`the kind becomes ${after.names.kind}`);
  for (const { name, served, storage, schema } of before.versions) {
    const successor = after.versions.find((it) => it.name === name);
    if (!successor && (served || storage)) changes.push(`${name} is dropped`);
    else if (successor && served && !successor.served) changes.push(`${name} is no longer served`);
    else if (successor) changes.push(...lossesIn(name, authoredPart(schema), authoredPart(successor.schema)));
  }
  return [...changes, ...lossesByNewStorage(before, after)];
}
