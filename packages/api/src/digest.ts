import { hash } from 'node:crypto';

const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;
const quoted = (text: string) => (NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text));

/** JSON with sorted keys and no undefined fields. Stored digests rest on this form: never change it. */
function canonical(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'bigint') return value.toString();
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const record = value as Record<string, unknown>;
  let fields = '';
  for (const key of Object.keys(record).sort()) {
    if (record[key] !== undefined) fields += `${fields ? ',' : ''}${quoted(key)}:${canonical(record[key])}`;
  }
  return `{${fields}}`;
}

/** A new buffer for each digest would cost more than the hashing, and a slice of a longer text would keep that alive. */
const scratch = Buffer.alloc(32);

/** The first `bytes` of the SHA-256 of a JSON value, in hex. The order of keys does not matter. */
export function digest(value: unknown, bytes = 16): string {
  scratch.write(hash('sha256', canonical(value), 'binary'), 'binary');
  return scratch.toString('hex', 0, bytes);
}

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
