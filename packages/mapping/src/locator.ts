/** The ways to find related objects, which serve for their namespaces too. */
import type { LabelSelector } from '@kascade/api';
import type { Locator, RelatedMappingSpec } from '@kascade/api/mapping';
import type { Compiler, Expression } from './compiler.ts';
import { checked, type NameForm } from './names.ts';
import { asJson, type MappedObject, type Workspace, workspaceFields } from './objects.ts';
import { ProblemError } from './problem.ts';
import type { Search } from './related.ts';

/** A primary's source as its author wrote it, and its copy. */
export interface Primaries {
  source: MappedObject;
  copy: MappedObject;
  workspace: Workspace;
}

/** A name on the side of the original, and its name on the other. */
export interface Pair {
  origin: string;
  destination: string;
}

type Side = RelatedMappingSpec['origin'];
type Forms = Record<keyof Pair, NameForm>;
type NamesOn = Expression<{ primaries: Primaries; side: Side }, string[]>;
type Rewrite = Expression<{ primaries: Primaries; found: string; original?: MappedObject }, string>;

const MAX_NAMES = 1000;

const primaryOn = (side: Side, { source, copy }: Primaries) => asJson(side === 'source' ? source : copy);
const bothPrimaries = ({ source, copy, workspace }: Primaries) => ({
  LocalObject: asJson(copy),
  RemoteObject: asJson(source),
  ...workspaceFields(workspace),
});

async function namesByTemplate(compiler: Compiler, field: string, template: string): Promise<NamesOn> {
  const render = await compiler.template(`${field}.template`, template);
  return ({ primaries, side }, meter) => {
    const context = { Side: side === 'source' ? 'kcp' : 'service', Object: primaryOn(side, primaries) };
    const name = render({ ...context, ...workspaceFields(primaries.workspace) }, meter);
    // The field that gives the name is not there yet.
    return [name.includes('<no value>') ? '' : name];
  };
}

async function namesByPath(compiler: Compiler, field: string, path: string, { regex }: Locator): Promise<NamesOn> {
  const read = await compiler.nameReader(`${field}.path`, path);
  const replace = regex && (await compiler.replacer(`${field}.regex`, regex));
  return ({ primaries, side }, meter) => {
    const names = read(primaryOn(side, primaries), meter);
    if (names.length > MAX_NAMES) {
      const message = `the limit of ${MAX_NAMES} names is exceeded`;
      throw new ProblemError({ code: 'TooCostly', field: `${field}.path`, message });
    }
    return replace ? names.map((name) => replace(name, meter)) : names;
  };
}

function pairUp(origins: string[], destinations: string[], forms: Forms, field: string): Pair[] {
  if (origins.length !== destinations.length) {
    const message = `the origin's side has ${origins.length} names, but the other ${destinations.length}`;
    throw new ProblemError({ code: 'Unpaired', field, message });
  }
  const originOf = new Map<string, string>();
  for (const [index, origin] of origins.entries()) {
    const destination = destinations[index];
    if (!origin || !destination) continue;
    checked(origin, forms.origin, field);
    checked(destination, forms.destination, field);
    const other = originOf.get(destination) ?? origin;
    if (other !== origin) {
      const message = `${other} and ${origin} would both be copied to ${destination}`;
      throw new ProblemError({ code: 'BadResult', field, message });
    }
    originOf.set(destination, origin);
  }
  return Array.from(originOf, ([destination, origin]) => ({ origin, destination }));
}

/** Every primary gets a selector of its own: the entry's is never written to. */
async function compileSelector(
  compiler: Compiler,
  field: string,
  selector: LabelSelector,
): Promise<Expression<Primaries, LabelSelector>> {
  const compileText = async (text: string, form: NameForm, at: string): Promise<Expression<Primaries, string>> => {
    if (!text.includes('{{')) return () => text;
    const render = await compiler.template(at, text);
    return (primaries, meter) => {
      const rendered = render(bothPrimaries(primaries), meter);
      return rendered && checked(rendered, form, at);
    };
  };
  const labels: [key: Expression<Primaries, string>, value: Expression<Primaries, string>][] = [];
  for (const [key, value] of Object.entries(selector.matchLabels ?? {})) {
    const at = `${field}.matchLabels[${JSON.stringify(key)}]`;
    labels.push([await compileText(key, 'label key', at), await compileText(value, 'label value', at)]);
  }
  const refuse = (message: string) => new ProblemError({ code: 'BadResult', field, message });
  return (primaries, meter) => {
    const matchLabels = new Map<string, string>();
    for (const [keyOf, valueFor] of labels) {
      const key = keyOf(primaries, meter);
      if (!key) continue;
      const value = valueFor(primaries, meter);
      // Else a tenant who steers one key could replace another label of the selector.
      if ((matchLabels.get(key) ?? value) !== value) throw refuse(`the label ${key} is given two values`);
      matchLabels.set(key, value);
    }
    if (matchLabels.size === 0 && !selector.matchExpressions?.length) {
      throw refuse('every key is empty, and an empty selector would match all objects');
    }
    return { ...selector, matchLabels: Object.fromEntries(matchLabels) };
  };
}

async function compileRewrite(compiler: Compiler, field: string, { rewrite }: Locator): Promise<Rewrite> {
  if (rewrite?.regex) {
    const replace = await compiler.replacer(`${field}.regex`, rewrite.regex);
    return ({ found }, meter) => replace(found, meter);
  }
  if (rewrite?.template === undefined) return ({ found }) => found;
  const render = await compiler.template(`${field}.template`, rewrite.template);
  return ({ primaries, found, original }, meter) =>
    render({ Value: found, RelatedObject: asJson(original), ...bothPrimaries(primaries) }, meter);
}

export async function compileLocator(compiler: Compiler, field: string, locator: Locator, origin: Side, forms: Forms) {
  const { path, template, selector } = locator;
  let namesOn: NamesOn | undefined;
  if (path !== undefined) namesOn = await namesByPath(compiler, field, path, locator);
  else if (template !== undefined) namesOn = await namesByTemplate(compiler, field, template);
  const selectorFor = selector && (await compileSelector(compiler, `${field}.selector`, selector));
  const rename = await compileRewrite(compiler, `${field}.rewrite`, locator);

  const pairsFor: Expression<Primaries, Pair[] | undefined> = (primaries, meter) => {
    if (!namesOn) return undefined;
    const origins = namesOn({ primaries, side: origin }, meter);
    if (!origins.some(Boolean)) return [];
    const destinations = namesOn({ primaries, side: origin === 'source' ? 'service' : 'source' }, meter);
    return pairUp(origins, destinations, forms, `${field}.${path === undefined ? 'template' : 'path'}`);
  };
  const search: Expression<Primaries, Search> = (primaries, meter) => ({
    pairs: pairsFor(primaries, meter),
    selector: selectorFor?.(primaries, meter),
  });
  const rewrite: Rewrite = (input, meter) =>
    locator.rewrite ? checked(rename(input, meter), forms.destination, `${field}.rewrite`) : input.found;
  return { search, rewrite };
}
