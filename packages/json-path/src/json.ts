/** Counts work, and throws once there has been too much. */
export interface Meter {
  spend(steps: number): void;
  spendBytes(bytes: number): void;
  nested<T>(run: () => T): T;
}

/**
 * JSON as it was parsed, with bigint for long integers. A plain object counts as sorted by key, as Go writes one.
 * An object that a path builds has an order of its own, and is a Map.
 */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined } | ReadonlyMap<string, Json>;

export const isList = (value: Json | undefined): value is readonly Json[] => Array.isArray(value);
export const isObject = (value: Json | undefined): value is JsonObject =>
  typeof value === 'object' && value !== null && !isList(value);
const isOrdered = (object: JsonObject): object is ReadonlyMap<string, Json> => object instanceof Map;

export function fieldOf(object: JsonObject, key: string): Json | undefined {
  if (isOrdered(object)) return object.get(key);
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function entriesOf(object: JsonObject, meter: Meter): [string, Json][] {
  const keys = isOrdered(object) ? [...object.keys()] : Object.keys(object).sort();
  meter.spend(8 + 6 * keys.length);
  return keys.flatMap((key): [string, Json][] => {
    const value = fieldOf(object, key);
    return value === undefined ? [] : [[key, value]];
  });
}

/** The items of a list, or the values of an object. */
export function childrenOf(value: Json | undefined, meter: Meter): readonly Json[] {
  if (isObject(value)) return entriesOf(value, meter).map(([, child]) => child);
  const items = isList(value) ? value : [];
  meter.spend(items.length);
  return items;
}

/** The text that Go's json.Marshal gives. */
export function encode(value: Json, meter: Meter): string {
  meter.spend(2);
  if (typeof value === 'string') {
    meter.spendBytes(value.length);
    return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, (character) => {
      meter.spend(2);
      return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
  }
  if (typeof value !== 'object' || value === null) return String(value);
  const encodeEntry = ([key, child]: [string, Json]) => `${encode(key, meter)}:${encode(child, meter)}`;
  const text = meter.nested(() =>
    isList(value)
      ? `[${value.map((item) => encode(item, meter)).join(',')}]`
      : `{${entriesOf(value, meter).map(encodeEntry).join(',')}}`,
  );
  meter.spendBytes(text.length);
  return text;
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g;

/** Keeps long integers and the order of keys. Gives nothing for a text that is not JSON. */
export function decode(text: string, meter: Meter): Json | undefined {
  meter.spend(text.length);
  try {
    JSON.parse(text);
  } catch {
    meter.spend(100);
    return undefined;
  }
  const tokens = text.matchAll(TOKEN);
  const next = () => tokens.next().value?.[0] ?? '';
  const valueAt = (token: string): Json => {
    if (/^-?\d{16,20}$/.test(token) && !Number.isSafeInteger(Number(token))) return BigInt(token);
    if (token !== '[' && token !== '{') return JSON.parse(token);
    return meter.nested(() => {
      const items: Json[] = [];
      for (let item = next(); item !== ']' && item !== '}'; item = next()) items.push(valueAt(item));
      if (token === '[') return items;
      return new Map(items.flatMap((item, index) => (index % 2 === 1 ? [[String(items[index - 1]), item]] : [])));
    });
  };
  return valueAt(next());
}

/** The same value without Maps. */
export function toPlain(value: Json, meter: Meter): Json {
  if (typeof value !== 'object' || value === null) return value;
  return meter.nested(() =>
    isList(value)
      ? childrenOf(value, meter).map((item) => toPlain(item, meter))
      : Object.fromEntries(entriesOf(value, meter).map(([key, child]) => [key, toPlain(child, meter)])),
  );
}
