import { digest, markKeys } from '@kascade/api';
import { isFields, type KubeObject } from '@kascade/kube';
import { nameOf, type Path } from './paths.ts';

/** A larger object is recorded less deeply, so that the record stays within 6 KB. */
const MAX_FIELDS = 500;
const HASH_LENGTH = 6;

/** A part of an object. `route` is its path with names in place of indexes, so it is the same on a copy. */
export interface Field {
  path: Path;
  route: string[];
  value: unknown;
}

export const rootField = (value: unknown): Field => ({ path: [], route: [], value });

/** The parts of a map, or of a list whose items each have a name of their own. Any other list is one value. */
export function partsOf({ path, route, value }: Field): Field[] {
  const part = (key: string | number, step: string, child: unknown) => ({
    path: [...path, key],
    route: [...route, step],
    value: child,
  });
  if (isFields(value)) return Object.entries(value).map(([key, child]) => part(key, key, child));
  if (!Array.isArray(value)) return [];
  const names = new Set(value.flatMap((item) => nameOf(item) ?? []));
  return names.size === value.length ? [...names].map((name, index) => part(index, name, value[index])) : [];
}

/** The smallest parts of a value. */
export function fieldsOf(value: unknown, limit = Infinity): Field[] {
  let fields = partsOf(rootField(value));
  for (;;) {
    const parts = fields.map(partsOf);
    const deeper = fields.flatMap((field, index) => (parts[index]?.length ? parts[index] : field));
    if (deeper.length > limit || parts.every((it) => it.length === 0)) return fields;
    fields = deeper;
  }
}

const hashOf = (value: unknown) => Buffer.from(digest(value, 6), 'hex').toString('base64url').slice(0, HASH_LENGTH);

/**
 * Which fields a copy was written with, and with which values, as a pair of hashes each. managedFields forget a field
 * once somebody else has written it; this does not.
 */
export class FieldRecord {
  private constructor(private readonly values: Map<string, string>) {}

  static of(content: unknown): FieldRecord {
    return new FieldRecord(new Map(fieldsOf(content, MAX_FIELDS).map((it) => [hashOf(it.route), hashOf(it.value)])));
  }

  /** Undefined for a copy that an earlier release wrote, or that was adopted without a record and not written yet. */
  static on({ metadata: { annotations = {} } }: KubeObject): FieldRecord | undefined {
    const text = annotations[markKeys.fields];
    if (text === undefined) return undefined;
    const pairs = text.match(new RegExp(`.{${2 * HASH_LENGTH}}`, 'g')) ?? [];
    return new FieldRecord(new Map(pairs.map((pair) => [pair.slice(0, HASH_LENGTH), pair.slice(HASH_LENGTH)])));
  }

  toString(): string {
    return [...this.values].flat().join('');
  }

  /** It was written, with this very value. */
  holds({ route, value }: Field): boolean {
    return this.values.get(hashOf(route)) === hashOf(value);
  }

  /** The parts within a field that were written, whatever their values are now. */
  writtenIn(field: Field): Field[] {
    return this.values.has(hashOf(field.route)) ? [field] : partsOf(field).flatMap((part) => this.writtenIn(part));
  }

  /** The parts within a field that are new, or have another value than was written. */
  changedIn(field: Field): Field[] {
    if (this.values.has(hashOf(field.route))) return this.holds(field) ? [] : [field];
    const parts = partsOf(field);
    return parts.length > 0 || field.path.length === 0 ? parts.flatMap((part) => this.changedIn(part)) : [field];
  }

  /** Content lacks a field that was written. */
  isCutBy(content: unknown): boolean {
    return this.writtenIn(rootField(content)).length < this.values.size;
  }
}
