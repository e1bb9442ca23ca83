import { sameJson } from '@kascade/api';
import { valueAt } from '@kascade/inventory';
import { type ApiError, type Fields, isFields, type KubeObject } from '@kascade/kube';
import { isRefusal } from './refusal.ts';

/** Bounds the requests that one status may cost. */
const MAX_TRIES = 24;

type Path = string[];

export interface Written {
  source: KubeObject;
  /** If a part was left out: why the whole was refused, and the top-level fields that did not arrive as they are. */
  partial?: { refusal: ApiError; fields: string[] };
}

/** A server names a field as `status.conditions[0].reason`. These paths start below `status`. */
function refusedPaths({ status }: ApiError): Path[] {
  const paths = (status?.details?.causes ?? []).map(({ field = '' }) => field.match(/[^.[\]]+/g) ?? []);
  return paths.filter(([root]) => root === 'status').map((path) => path.slice(1));
}

/** Sets the value at a path that exists but for its last key. Undefined removes it, also from a list. */
function replaceAt(holder: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const child = replaceAt(valueAt(holder, [key]), rest, value);
  if (!Array.isArray(holder)) return { ...(holder as Fields), [key]: child };
  return child === undefined ? holder.toSpliced(Number(key), 1) : holder.with(Number(key), child);
}

const isInList = (status: unknown, path: Path): boolean =>
  path.some((_, length) => Array.isArray(valueAt(status, path.slice(0, length))));

/** Takes refused fields out of a status, giving up a little more each time that the same one is named again. */
class Concessions {
  readonly #restored = new Set<string>();

  constructor(private readonly present: unknown) {}

  /** Undefined if the refusal names nothing that could be given up. */
  after(refusal: ApiError, status: unknown): unknown {
    const edits = new Map(refusedPaths(refusal).flatMap((path) => this.#editFor(path, status)));
    if (edits.size === 0) return undefined;
    for (const [name, { value }] of edits) if (value !== undefined) this.#restored.add(name);
    // Last first, so that removing an item of a list moves none that is still to be edited.
    return [...edits]
      .sort(([a], [b]) => b.localeCompare(a, 'en', { numeric: true }))
      .reduce((edited, [, { path, value }]) => replaceAt(edited, path, value), status);
  }

  /**
   * A field is left out, since its old value would be untrue. If the server insists on it, it keeps the source's
   * value; but not in a list, whose items need not line up. Failing that, what holds the field is left out.
   */
  #editFor(path: Path, status: unknown): [name: string, { path: Path; value: unknown }][] {
    if (path.length === 0) return [];
    const [name, parent] = [path.join('.'), path.slice(0, -1)];
    if (this.#restored.has(name)) return this.#editFor(parent, status);
    if (valueAt(status, path) !== undefined) return [[name, { path, value: undefined }]];
    const value = valueAt(this.present, path);
    const canRestore = value !== undefined && isFields(valueAt(status, parent)) && !isInList(status, path);
    return canRestore ? [[name, { path, value }]] : this.#editFor(parent, status);
  }
}

/**
 * Writes as much of a status as the source takes, and throws the first refusal if that is nothing.
 * `present` is the status that the source has.
 */
export async function writeWhatIsTaken(
  wanted: unknown,
  present: unknown,
  put: (status: unknown) => Promise<KubeObject>,
): Promise<Written> {
  let tries = 0;
  const attempt = (status: unknown): Promise<KubeObject | ApiError> => {
    tries++;
    return put(status).catch((error) => (isRefusal(error) ? error : Promise.reject(error)));
  };

  const refusal = await attempt(wanted);
  if (!isRefusal(refusal)) return { source: refusal };
  const fields = Object.keys(isFields(wanted) ? wanted : {});
  const partly = (source: KubeObject, sent: unknown): Written => {
    const differs = (field: string) => !sameJson(valueAt(sent, [field]), valueAt(wanted, [field]));
    return { source, partial: { refusal, fields: fields.filter(differs) } };
  };

  const concessions = new Concessions(present);
  let status = wanted;
  let last = refusal;
  while (tries < MAX_TRIES) {
    const less = concessions.after(last, status);
    if (less === undefined) break;
    const reply = await attempt(less);
    if (!isRefusal(reply)) return partly(reply, less);
    [status, last] = [less, reply];
  }

  // A webhook or a policy need not name a field. It is not worth a search if a write that changes nothing is refused too.
  if (isRefusal(await attempt(present))) throw refusal;
  for (const field of fields) {
    if (tries >= MAX_TRIES) break;
    const less = replaceAt(status, [field], undefined);
    const reply = await attempt(less);
    if (!isRefusal(reply)) return partly(reply, less);
  }
  throw refusal;
}
