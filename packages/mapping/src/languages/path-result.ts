import { Dict, fn, fromJson, Int, List, type Meter, Struct, toBytes, toText, ValueError } from '@kascade/go-template';
import {
  asBool,
  asFloat,
  asInt,
  asText,
  encode,
  entriesOf,
  isList,
  isObject,
  type Json,
  Path,
  PathError,
  toPlain,
} from '@kascade/json-path';

const TYPE = 'gjson.Result';
const RESULT_STEPS = 60;

const isNumber = (json: Json | undefined) => typeof json === 'number' || typeof json === 'bigint';

function typeNameOf(json: Json | undefined): string {
  if (json === undefined || json === null) return 'Null';
  if (typeof json === 'boolean') return json ? 'True' : 'False';
  if (isNumber(json)) return 'Number';
  return typeof json === 'string' ? 'String' : 'JSON';
}

function itemsOf(json: Json | undefined): readonly Json[] {
  if (isList(json)) return json;
  return json === undefined || json === null ? [] : [json];
}

function readAt(json: Json | undefined, path: string, meter: Meter): Json | undefined {
  try {
    return new Path(path, meter).read(json, meter);
  } catch (error) {
    throw error instanceof PathError ? new ValueError(error.message) : error;
  }
}

/** `.Value` in a mutation's template: gjson's Result, which prints as text. */
export function pathResult(json: Json | undefined, meter: Meter): Struct {
  meter.spend(RESULT_STEPS);
  const text = () => toBytes(asText(json, meter));
  return new Struct(TYPE, {
    text,
    fields: { Type: typeNameOf(json), Num: isNumber(json) ? asFloat(json) : 0 },
    methods: {
      Str: fn([], () => (typeof json === 'string' ? text() : '')),
      Raw: fn([], () => (json === undefined ? '' : toBytes(encode(json, meter)))),
      String: fn([], text),
      Bool: fn([], () => asBool(json)),
      Int: fn([], () => new Int(asInt(json), 'int64')),
      Uint: fn([], () => new Int(BigInt.asUintN(64, asInt(json)), 'uint64')),
      Float: fn([], () => asFloat(json)),
      Exists: fn([], () => json !== undefined),
      IsArray: fn([], () => isList(json)),
      IsObject: fn([], () => isObject(json)),
      IsBool: fn([], () => typeof json === 'boolean'),
      Value: fn([], () => fromJson(toPlain(json ?? null, meter), meter)),
      Get: fn(['characters'], (path) => pathResult(readAt(json, toText(path), meter), meter)),
      Array: fn([], () => {
        const items = itemsOf(json).map((item) => pathResult(item, meter));
        return new List(items, TYPE);
      }),
      Map: fn([], () => {
        const entries = isObject(json) ? entriesOf(json, meter) : [];
        return new Dict(new Map(entries.map(([key, child]) => [toBytes(key), pathResult(child, meter)])), TYPE);
      }),
    },
  });
}
