import { hash } from 'node:crypto';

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
  hash('sha256', canonical(value), 'buffer').toString('hex', 0, bytes);

const isComposite = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Whether two values have the same canonical form. It stops at the first difference. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isComposite(a) || !isComposite(b)) {
    if (isComposite(a) || isComposite(b) || typeof a === 'string' || typeof b === 'string') return false;
    return canonical(a) === canonical(b);
  }
  if (Array.isArray(a) || Array.isArray(b))
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((it, at) => sameJson(it, b[at]));

  let unmatched = 0;
  for (const key of Object.keys(a)) {
    if (a[key] === undefined) continue;
    if (b[key] === undefined || !Object.hasOwn(b, key) || !sameJson(a[key], b[key])) return false;
    unmatched++;
  }
  for (const key of Object.keys(b)) if (b[key] !== undefined) unmatched--;
  return unmatched === 0;
}
