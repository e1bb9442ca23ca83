import { type Bytes, toBytes } from './bytes.ts';
import type { TemplateFunction } from './functions/signature.ts';
import type { Meter } from './meter.ts';

/** `null` is Go's nil, `undefined` a key that a map lacks, and a number a float64. */
export type Value = undefined | null | boolean | number | Bytes | Int | List | Dict | Struct;

export class Int {
  readonly value: bigint;
  readonly type: 'int' | 'int64' | 'uint8' | 'uint64';

  constructor(value: bigint | number, type: Int['type'] = 'int') {
    this.value = type.startsWith('u') ? BigInt(value) : BigInt.asIntN(64, BigInt(value));
    this.type = type;
  }
}

export const ANY = 'interface {}';

export class List {
  readonly items: readonly Value[];
  readonly itemType: string;
  /** A nil slice is empty, and differs from an empty one only in JSON and in comparisons. */
  readonly isNil: boolean;

  constructor(items: readonly Value[] | null, itemType = ANY) {
    this.items = items ?? [];
    this.itemType = itemType;
    this.isNil = items === null;
  }
}

export class Dict {
  readonly itemType: string;
  readonly isNil: boolean;
  #entries: Map<Bytes, Value> | (() => Map<Bytes, Value>);

  /** Entries given by a function are made at their first use, so that a template pays only for what it reads. */
  constructor(entries: Map<Bytes, Value> | (() => Map<Bytes, Value>) | null, itemType = ANY) {
    this.#entries = entries ?? new Map();
    this.itemType = itemType;
    this.isNil = entries === null;
  }

  get entries(): Map<Bytes, Value> {
    if (typeof this.#entries === 'function') this.#entries = this.#entries();
    return this.#entries;
  }

  sorted(meter: Meter): [Bytes, Value][] {
    const keys = [...this.entries.keys()];
    for (const key of keys) meter.spend(4 + key.length / 16);
    return keys.sort().map((key) => [key, this.entries.get(key)]);
  }
}

interface StructParts {
  fields: Record<string, Value>;
  methods?: Record<string, TemplateFunction>;
  /** How it prints, in place of its fields. */
  text?: () => Bytes;
}

/** Unlike a map, a struct has fixed members: asking for another is an error. */
export class Struct {
  readonly type: string;
  readonly fields: ReadonlyMap<string, Value>;
  readonly methods: ReadonlyMap<string, TemplateFunction>;
  readonly text: (() => Bytes) | undefined;

  constructor(type: string, { fields, methods = {}, text }: StructParts) {
    this.type = type;
    this.fields = new Map(Object.entries(fields));
    this.methods = new Map(Object.entries(methods));
    this.text = text;
  }
}

/** JSON as Kubernetes' Go client reads it: whole numbers are int64. A template cannot change the original. */
export function fromJson(json: unknown, meter: Meter, wholeNumbers: 'int64' | 'float64' = 'int64'): Value {
  meter.spend(1);
  if (json === null || json === undefined) return null;
  if (typeof json === 'boolean') return json;
  if (typeof json === 'bigint') return BigInt.asIntN(64, json) === json ? new Int(json, 'int64') : Number(json);
  if (typeof json === 'number') {
    return wholeNumbers === 'int64' && Number.isSafeInteger(json) ? new Int(json, 'int64') : json;
  }
  if (typeof json === 'string') {
    meter.spendBytes(json.length);
    return toBytes(json);
  }
  const convert = (item: unknown) => fromJson(item, meter, wholeNumbers);
  if (Array.isArray(json)) return meter.nested(() => new List(json.map(convert)));
  return new Dict(() => {
    const entries = Object.entries(json).filter(([, item]) => item !== undefined);
    meter.spend(4 * entries.length);
    return new Map(entries.map(([key, item]) => [toBytes(key), convert(item)]));
  });
}

export const isNil = (value: Value): value is null | undefined => value === null || value === undefined;

export function typeOf(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return 'float64';
  if (typeof value === 'string') return 'string';
  if (value instanceof List) return `[]${value.itemType}`;
  if (value instanceof Dict) return `map[string]${value.itemType}`;
  return value.type;
}

export function kindOf(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (value instanceof List) return 'slice';
  if (value instanceof Dict) return 'map';
  return value instanceof Struct ? 'struct' : typeOf(value);
}

/** What `if` asks, and the opposite of sprig's `empty`. */
export function isTrue(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (value instanceof Int) return value.value !== 0n;
  if (value instanceof List) return value.items.length > 0;
  if (value instanceof Dict) return value.entries.size > 0;
  return Boolean(value);
}

/** Go's reflect.DeepEqual, to which an int and an int64 always differ. */
export function deepEqual(a: Value, b: Value, meter: Meter): boolean {
  meter.spend(1);
  if (typeof a === 'string' && typeof b === 'string' && a.length === b.length) meter.spendBytes(a.length);
  if (a === b) return true;
  if (typeOf(a) !== typeOf(b)) return false;
  if (a instanceof Int && b instanceof Int) return a.value === b.value;
  if (a instanceof List && b instanceof List) {
    if (a.isNil !== b.isNil || a.items.length !== b.items.length) return false;
    return meter.nested(() => a.items.every((item, index) => deepEqual(item, b.items[index], meter)));
  }
  if (a instanceof Dict && b instanceof Dict) {
    if (a.isNil !== b.isNil || a.entries.size !== b.entries.size) return false;
    const isInB = ([key, item]: [Bytes, Value]) => b.entries.has(key) && deepEqual(item, b.entries.get(key), meter);
    return meter.nested(() => a.sorted(meter).every(isInB));
  }
  return isNil(a);
}
