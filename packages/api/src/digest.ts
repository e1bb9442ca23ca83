import { createHash } from 'node:crypto';

/** JSON with sorted keys and no undefined fields. Stored digests rest on this form: never change it. */
function canonical(value: unknown): string {
  if (typeof value === 'bigint') return value.toString();
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const record = value as Record<string, unknown>;
  let fields = '';
  for (const key of Object.keys(record).sort()) {
    if (record[key] !== undefined) fields += `${fields ? ',' : ''}${JSON.stringify(key)}:${canonical(record[key])}`;
  }
  return `{${fields}}`;
}

/** The first `bytes` of the SHA-256 of a JSON value, in hex. The order of keys does not matter. */
export const digest = (value: unknown, bytes = 16): string =>
  createHash('sha256').update(canonical(value)).digest().toString('hex', 0, bytes);

export const sameJson = (a: unknown, b: unknown): boolean => a === b || canonical(a) === canonical(b);
