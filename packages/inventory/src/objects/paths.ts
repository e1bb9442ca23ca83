import { type Fields, isFields } from '@kascade/kube';

export type Path = (string | number)[];

export const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce<unknown>((at, key) => (typeof at === 'object' && at !== null ? (at as Fields)[key] : undefined), value);

/** A copy of `value` with one field set, or removed if `field` is undefined. An object that this empties goes too. */
export function withField<Value>(value: Value, [key, ...rest]: Path, field: unknown): Value {
  if (key === undefined) return field as Value;
  if (field === undefined && valueAt(value, [key, ...rest]) === undefined) return value;
  const child = withField(valueAt(value, [key]), rest, field);
  if (Array.isArray(value)) return value.map((item, index) => (index === key ? child : item)) as Value;
  const { [key]: _replaced, ...others } = (value ?? {}) as Fields;
  const emptied = field === undefined && isFields(child) && Object.keys(child).length === 0;
  return (child === undefined || emptied ? others : { ...others, [key]: child }) as Value;
}
