import { childrenOf, entriesOf, fieldOf, isList, isObject, type Json, type Meter } from './json.ts';
import type { Construction, Descent, Step } from './parse.ts';
import { satisfies } from './query.ts';
import { fitsPattern } from './wildcard.ts';

/** The parts of a value that a result consists of: all of it, or parts of some of its children. */
export type Selection = 'whole' | Map<string | number, Selection>;

interface Found {
  value: Json | undefined;
  /** Absent if the value was made by the path, and is nowhere in the document. */
  selection?: Selection;
  /** The steps behind a pipe, which go on with the value as a whole. */
  piped?: Step[];
}

type Key = string | number;
const NOTHING: Found = { value: undefined };

const descends = (step: Step): step is Step & Descent => step.type === 'key' || step.type === 'query';
const isHash = (step: Step | undefined) => step?.type === 'key' && step.text === '#';

const under = (key: Key, found: Found): Found => ({
  ...found,
  selection: found.selection && new Map([[key, found.selection]]),
});

/** The steps that each item of a list takes, and those behind the pipe. In gjson `#.a.#|b` keeps `b` with each item. */
function splitAtPipe(steps: Step[]): [each: Step[], piped: Step[]] {
  const pipe = steps.findIndex((step, index) => step.afterPipe && !(index > 1 && isHash(steps[index - 1])));
  return pipe < 0 ? [steps, []] : [steps.slice(0, pipe), steps.slice(pipe)];
}

function collect(items: [number, Json][], steps: Step[], meter: Meter): Found {
  const [each, piped] = splitAtPipe(steps);
  const value: Json[] = [];
  const selection = new Map<Key, Selection>();
  for (const [index, item] of items) {
    const found = find(item, each, meter);
    if (found.value !== undefined) value.push(found.value);
    if (found.selection) selection.set(index, found.selection);
  }
  return { value, selection, piped };
}

function query(list: readonly Json[], step: Step & { type: 'query' }, rest: Step[], meter: Meter): Found {
  const { path } = step.query;
  const matches = ([, item]: [number, Json]) => {
    meter.spend(12);
    const isContainer = isList(item) || isObject(item);
    if (isContainer === (path.length === 0)) return isContainer && satisfies(undefined, step.query, meter);
    return satisfies(find(item, path, meter).value, step.query, meter);
  };
  const items = [...childrenOf(list, meter).entries()];
  if (step.all) return collect(items.filter(matches), rest, meter);
  const first = items.find(matches);
  const [each, piped] = splitAtPipe(rest);
  if (first) return { ...under(first[0], find(first[1], each, meter)), piped };
  return each.length === 0 ? { ...NOTHING, piped } : NOTHING;
}

function childrenAt(value: Json, step: Descent & { type: 'key' }, meter: Meter): [Key, Json | undefined][] {
  if (isList(value)) return /^\d+$/.test(step.text) ? [[Number(step.text), value[Number(step.text)]]] : [];
  if (!isObject(value)) return [];
  if (!step.isPattern) return [[step.key, fieldOf(value, step.key)]];
  return entriesOf(value, meter).filter(([key]) => fitsPattern(key, step.key, meter));
}

function descend(value: Json | undefined, step: Step & Descent, rest: Step[], meter: Meter): Found {
  if (!isList(value) && !isObject(value)) return NOTHING;
  if (step.type === 'query') return isList(value) ? query(value, step, rest, meter) : NOTHING;
  const [next, ...further] = rest;
  if (isList(value) && isHash(step)) {
    if (!next || next.afterPipe) return { value: value.length, piped: rest };
    return collect([...childrenOf(value, meter).entries()], rest, meter);
  }
  const goesOn = next !== undefined && !next.afterPipe && descends(next);
  let missed: Found = goesOn ? NOTHING : { ...NOTHING, piped: rest };
  for (const [key, child] of childrenAt(value, step, meter)) {
    if (child === undefined) continue;
    if (!goesOn) return { ...under(key, { value: child, selection: 'whole' }), piped: rest };
    meter.spend(rest.length);
    const found = meter.nested(() => descend(child, next, further, meter));
    if (found.value !== undefined) return under(key, found);
    if (found.piped) missed = found;
  }
  return missed;
}

function dig(value: Json | undefined, path: Step[], into: Json[], meter: Meter): Json[] {
  const found = find(value, path, meter).value;
  if (found !== undefined) into.push(found);
  for (const child of childrenOf(value, meter)) meter.nested(() => dig(child, path, into, meter));
  return into;
}

function construct(value: Json | undefined, step: Construction, meter: Meter): Json | undefined {
  switch (step.type) {
    case 'literal':
      return step.value;
    case 'modifier':
      return step.modifier(value, meter, step.options);
    case 'dig':
      return dig(value, step.path, [], meter);
    case 'list':
    case 'object': {
      const members = step.members.flatMap(({ name, path }): [string, Json][] => {
        const member = find(value, path, meter).value;
        return member === undefined ? [] : [[name, member]];
      });
      return step.type === 'object' ? new Map(members) : members.map(([, member]) => member);
    }
  }
}

export function find(value: Json | undefined, steps: Step[], meter: Meter): Found {
  const [step, ...rest] = steps;
  if (!step) return { value, selection: 'whole' };
  meter.spend(12 + steps.length);
  return meter.nested(() => {
    const { piped = [], ...found } = descends(step)
      ? descend(value, step, rest, meter)
      : { value: construct(value, step, meter), piped: rest };
    return piped.length > 0 ? { value: find(found.value, piped, meter).value } : found;
  });
}
