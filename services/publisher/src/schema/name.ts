import { createHash } from 'node:crypto';
import { isFields } from '@kascade/kube';
import type { CrdSpec } from './crd.ts';

export const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

const quote = (text: string): string =>
  JSON.stringify(text).replace(/[<>&\u2028\u2029]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * JSON as Go writes it, for a value whose keys are in Go's order. JavaScript moves keys that look like integers to the
 * front. Only a map has those, and Go sorts a map's keys.
 */
function goJson(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return `[${value.map(goJson).join(',')}]`;
  if (!isFields(value)) return String(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  if (keys.some((key) => /^\d+$/.test(key))) keys.sort(byBytes);
  return `{${keys.map((key) => `${quote(key)}:${goJson(value[key])}`).join(',')}}`;
}

/** The name that api-syncagent gives this schema. Under any other, a takeover would swap every schema. */
export function schemaNameOf(spec: CrdSpec): string {
  const hash = createHash('sha1')
    .update(`${goJson(spec)}\n`)
    .digest('hex');
  return `v${hash.slice(0, 8)}.${spec.names.plural}.${spec.group}`;
}

/** `PLURAL.GROUP`, from a schema's name. */
export const resourceOfSchema = (name: string): string => name.slice(name.indexOf('.') + 1);
