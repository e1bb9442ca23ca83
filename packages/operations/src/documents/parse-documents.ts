import { isMap, isSeq, LineCounter, type Node, parseAllDocuments, type Tags } from 'yaml';

export interface FileDocument {
  value: Record<string, unknown>;
  /** `FILE:LINE`, to begin an error with: of the field at `path`, or else of the nearest one that holds it. */
  at(path?: readonly PropertyKey[]): string;
}

/** kubectl reads YAML 1.1, in which `0644` is octal and `yes` is true, but leaves dates and `12:30` as text. */
const AS_KUBECTL = {
  version: '1.1',
  customTags: (tags: Tags) =>
    tags.filter((tag) => typeof tag === 'string' || !(tag.format === 'TIME' || tag.tag.endsWith(':timestamp'))),
} as const;

/** An integer stays a number unless that would change it. */
const exact = (_: unknown, value: unknown) =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** The objects in YAML or JSON text. Empty documents are skipped, and a `List` gives its items. */
export function parseDocuments(text: string, file: string): FileDocument[] {
  const lineCounter = new LineCounter();
  const position = (offset = 0) => `${file}:${lineCounter.linePos(offset).line}`;
  const options = { lineCounter, prettyErrors: false, intAsBigInt: true, ...AS_KUBECTL };

  // A bare CR ends a line in YAML, but not for this parser.
  return parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), options).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new Error(`${position(error.pos[0])}: not valid YAML or JSON: ${error.message}`);

    const locate = (path: readonly PropertyKey[]): string => {
      const parent = document.getIn(path.slice(0, -1), true);
      const key = isMap(parent) && parent.items.find((item) => String(item.key) === String(path.at(-1)))?.key;
      const node = (key || (isSeq(parent) && document.getIn(path, true))) as Node | false | undefined;
      if (path.length === 0) return position(document.contents?.range[0]);
      return node ? position(node.range?.[0]) : locate(path.slice(0, -1));
    };
    const unwrap = (value: unknown, base: PropertyKey[]): FileDocument[] => {
      if (typeof value !== 'object' || value === null || Array.isArray(value)) {
        throw new Error(`${locate(base)}: expected an object with apiVersion and kind`);
      }
      const { kind, items } = value as Record<string, unknown>;
      if (String(kind).endsWith('List') && Array.isArray(items)) {
        return items.flatMap((item, index) => unwrap(item, [...base, 'items', index]));
      }
      return [{ value: value as Record<string, unknown>, at: (path = []) => locate([...base, ...path]) }];
    };

    let value: unknown;
    try {
      value = document.toJS({ reviver: exact });
    } catch (cause) {
      throw new Error(`${locate([])}: not valid YAML or JSON: ${(cause as Error).message}`);
    }
    return value === null ? [] : unwrap(value, []);
  });
}
