import { type CelValue, celList, celMap, celType, isCelList, isCelMap, isCelUint } from '@bufbuild/cel';
import { toJson } from '@bufbuild/protobuf';
import { isReflectMessage } from '@bufbuild/protobuf/reflect';
import type { Meter } from '@kascade/go-template';
import { entriesOf, fieldOf, isList, type Json, type JsonObject } from '@kascade/json-path';

/** Converts a field when it is read, so that an expression pays only for what it looks at. */
function lazyMap(object: JsonObject, meter: Meter): CelValue {
  const converted = new Map<string, CelValue>();
  const get = (key: unknown): CelValue | undefined => {
    const json = typeof key === 'string' ? fieldOf(object, key) : undefined;
    if (typeof key !== 'string' || json === undefined) return undefined;
    if (!converted.has(key)) converted.set(key, toCel(json, meter));
    return converted.get(key);
  };
  let keys: string[] | undefined;
  const sortedKeys = () => {
    keys ??= entriesOf(object, meter).map(([key]) => key);
    return keys;
  };
  const entries = function* () {
    for (const key of sortedKeys()) yield [key, get(key)];
  };
  const map = Object.assign(celMap(new Map()), {
    get,
    has: (key: unknown) => get(key) !== undefined,
    keys: () => sortedKeys().values(),
    entries,
  });
  return Object.defineProperty(map, 'size', { get: () => sortedKeys().length });
}

/** A whole number is an int, as it is to Kubernetes' own CEL. */
export function toCel(json: Json, meter: Meter): CelValue {
  meter.spend(1);
  if (typeof json === 'number') return Number.isSafeInteger(json) ? BigInt(json) : json;
  if (typeof json !== 'object' || json === null) return json;
  if (isList(json)) return meter.nested(() => celList(json.map((item) => toCel(item, meter))));
  meter.spend(20);
  return lazyMap(json, meter);
}

const integerOf = (value: bigint) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

export function fromCel(value: CelValue, meter: Meter): Json {
  meter.spend(2);
  if (typeof value === 'bigint') return integerOf(value);
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error('JSON has no NaN or infinity');
  if (typeof value !== 'object' || value === null) return value;
  if (isCelUint(value)) return integerOf(value.value);
  if (value instanceof Uint8Array) {
    meter.spendBytes(value.length);
    return Buffer.from(value).toString('base64');
  }
  if (isCelList(value)) return meter.nested(() => Array.from(value, (item) => fromCel(item, meter)));
  if (isCelMap(value)) {
    const toEntry = ([key, item]: [CelValue, CelValue]) => [String(fromCel(key, meter)), fromCel(item, meter)];
    return meter.nested(() => Object.fromEntries(Array.from(value, toEntry)));
  }
  if (!isReflectMessage(value)) throw new Error(`a ${celType(value).name} cannot be written`);
  meter.spend(50);
  return toJson(value.desc, value.message);
}
