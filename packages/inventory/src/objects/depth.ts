/** Deeper content is not copied. A server accepts 10,000 levels, which is more than the stack holds. */
const MAX_DEPTH = 200;
/** Leaves room for the managedFields of content that is just within the limit. */
const CLIP_DEPTH = 2 * MAX_DEPTH;

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth === 0) return true;
  for (const key in value) if (isDeeperThan(depth - 1, value[key as keyof object])) return true;
  return false;
}

function cut(depth: number, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth === 0) return {};
  if (Array.isArray(value)) return value.map((item) => cut(depth - 1, item));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, cut(depth - 1, child)]));
}

/** The object without what lies far past the limit, so that even such a one can be described, and so be released. */
export const clipped = <Value>(object: Value): Value =>
  isDeeperThan(CLIP_DEPTH, object) ? (cut(CLIP_DEPTH, object) as Value) : object;

/** For a write: throws unless the content is within the limit. */
export function whole<Value>(content: Value): Value {
  if (isDeeperThan(MAX_DEPTH, content)) throw new Error(`its content is nested more than ${MAX_DEPTH} levels deep`);
  return content;
}
