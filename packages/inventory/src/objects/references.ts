import { MAX_REFERENCES, type Source } from '@kascade/api';
import { isFields, type KubeObject } from '@kascade/kube';

const OBJECT_NAME = /^(?!\.\.?$)[^/%\s]{1,253}$/;

/** A list on the way, or at the end, is walked. */
function valuesAt(value: unknown, path: string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  const [key, ...rest] = path;
  if (key === undefined) return [value];
  return isFields(value) ? valuesAt(value[key], rest) : [];
}

const isName = (value: unknown): value is string => typeof value === 'string' && OBJECT_NAME.test(value);

/** The names at each field path, and the paths that have more than the limit. */
export function referencesOf(object: KubeObject, paths: readonly string[]): Pick<Source, 'references' | 'overflow'> {
  const found = paths.map((path) => ({ path, names: [...new Set(valuesAt(object, path.split('.')))].filter(isName) }));
  const overflow = found.flatMap(({ path, names }) => (names.length > MAX_REFERENCES ? path : []));
  return {
    references: Object.fromEntries(found.map(({ path, names }) => [path, names.slice(0, MAX_REFERENCES)])),
    overflow: overflow.length > 0 ? overflow : undefined,
  };
}
