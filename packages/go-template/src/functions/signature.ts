import type { Bytes } from '../bytes.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { ANY, Dict, Int, List, typeOf, type Value } from '../values.ts';

export interface Argument {
  /** Written in the template. Like a constant in Go, it takes the type that is asked for. */
  isConstant: boolean;
  evaluate(): Value;
}

export type TemplateFunction = (args: Argument[], meter: Meter) => Value;
export type Functions = Record<string, TemplateFunction>;

interface Parameters {
  any: Value;
  bool: boolean;
  int: number;
  float: number;
  string: Bytes;
  /** A string that the function goes through character by character, and so pays more for. */
  characters: Bytes;
  list: readonly Value[];
  map: Dict;
}
type Kind = keyof Parameters;
type Arguments<Kinds extends readonly Kind[]> = { -readonly [Index in keyof Kinds]: Parameters[Kinds[Index]] };

const CALL_STEPS = 4;

/** Gives nothing if the value does not suit the parameter. */
function convert(kind: Kind, value: Value, isConstant: boolean): Parameters[Kind] | undefined {
  switch (kind) {
    case 'any':
      return value ?? null;
    case 'bool':
      return typeof value === 'boolean' ? value : undefined;
    case 'int':
      if (value instanceof Int) return Number(value.value);
      return isConstant && Number.isInteger(value) ? value : undefined;
    case 'float':
      if (value instanceof Int) return Number(value.value);
      return typeof value === 'number' ? value : undefined;
    case 'string':
    case 'characters':
      return typeof value === 'string' ? value : undefined;
    case 'list':
      return value instanceof List ? value.items : undefined;
    case 'map':
      if (value === undefined || (value === null && isConstant)) return new Dict(null);
      return value instanceof Dict && value.itemType === ANY ? value : undefined;
  }
}

function accept(kind: Kind, { isConstant, evaluate }: Argument, position: number, meter: Meter): Parameters[Kind] {
  const value = evaluate();
  const converted = convert(kind, value, isConstant);
  if (converted === undefined) {
    const given = value === undefined ? 'missing' : typeOf(value);
    refuse(`argument ${position + 1} is ${given}, but must be of type ${kind === 'characters' ? 'string' : kind}`);
  }
  if (Array.isArray(converted)) meter.spend(converted.length);
  if (typeof converted === 'string') meter.spendBytes(converted.length);
  if (typeof converted === 'string' && kind === 'characters') meter.spend(2 * converted.length);
  return converted;
}

function paidFor(result: Value, meter: Meter): Value {
  meter.spend(CALL_STEPS);
  if (typeof result === 'string') meter.spendBytes(result.length);
  return result;
}

/** A function with fixed parameters. Its arguments are checked and paid for, and so is its result. */
export const fn =
  <const Kinds extends readonly Kind[]>(
    kinds: Kinds,
    run: (...args: [...Arguments<Kinds>, Meter]) => Value,
  ): TemplateFunction =>
  (args, meter) => {
    if (args.length !== kinds.length) refuse(`got ${args.length} arguments, but takes ${kinds.length}`);
    const values = args.map((argument, index) => accept(kinds[index] ?? 'any', argument, index, meter));
    return paidFor(run(...(values as Arguments<Kinds>), meter), meter);
  };

/** A function that takes any number of further arguments, as one list. */
export const variadic =
  <const Kinds extends readonly Kind[], Rest extends Kind>(
    kinds: Kinds,
    rest: Rest,
    run: (...args: [...Arguments<Kinds>, Parameters[Rest][], Meter]) => Value,
  ): TemplateFunction =>
  (args, meter) => {
    if (args.length < kinds.length) refuse(`got ${args.length} arguments, but takes at least ${kinds.length}`);
    const values = args.map((argument, index) => accept(kinds[index] ?? rest, argument, index, meter));
    const further = values.splice(kinds.length) as Parameters[Rest][];
    return paidFor(run(...(values as Arguments<Kinds>), further, meter), meter);
  };

/** Adds sprig's `mustName` for each `name`, where the two differ only in how Go reports a failure. */
export const withMustNames = (functions: Functions): Functions =>
  Object.fromEntries(
    Object.entries(functions).flatMap(([name, definition]) => [
      [name, definition],
      [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, definition],
    ]),
  );
