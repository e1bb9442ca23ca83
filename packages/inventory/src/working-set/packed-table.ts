/** A page is searched and copied whole, so it is split when it has more characters than this. */
const PAGE_LENGTH = 2048;

/** The rows whose names sort from `from` up to the next page's. Each is a line: the name in JSON, then the number. */
interface Page {
  from: string;
  text: string;
}

interface Group {
  size: number;
  pages: Page[];
}

type Row = [name: string, value: number];

/** JSON has no line break and no bare quote, so this is found only at the start of that name's own row. */
const headOf = (name: string) => `\n${JSON.stringify(name)}`;

const textOf = (rows: Row[]) => rows.map(([name, value]) => `${headOf(name)}${value}`).join('');

function rowsOf({ text }: Page): Row[] {
  const [, ...lines] = text.split('\n');
  return lines.map((line) => {
    const headLength = line.lastIndexOf('"') + 1;
    return [JSON.parse(line.slice(0, headLength)), Number(line.slice(headLength))];
  });
}

function findRow({ text }: Page, name: string): { start: number; end: number; value: number } | undefined {
  const head = headOf(name);
  const start = text.indexOf(head);
  if (start < 0) return undefined;
  const next = text.indexOf('\n', start + head.length);
  const end = next < 0 ? text.length : next;
  return { start, end, value: Number(text.slice(start + head.length, end)) };
}

/** The index of the last page that begins at or before a name, or else of the first. */
function pageIndexOf({ pages }: Group, name: string): number {
  let [low, high] = [0, pages.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((pages[middle] as Page).from <= name) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** What takes a page's place once it has changed: nothing if it is empty, and two halves if it is too long. */
function repaged(page: Page): Page[] {
  if (page.text.length <= PAGE_LENGTH) return page.text ? [page] : [];
  const rows = rowsOf(page).sort(([a], [b]) => (a < b ? -1 : 1));
  const upper = rows.splice(Math.ceil(rows.length / 2));
  if (!upper[0]) return [page];
  return [
    { from: page.from, text: textOf(rows) },
    { from: upper[0][0], text: textOf(upper) },
  ];
}

/**
 * Numbers by a group and a name, packed into text. A row takes about 6 bytes more than its name, and in a Map about 50.
 * A watcher has one for every object that it does not hold.
 */
export class PackedTable {
  readonly #groups = new Map<string, Group>();

  get(group: string, name: string): number | undefined {
    const rows = this.#groups.get(group);
    return rows && findRow(rows.pages[pageIndexOf(rows, name)] as Page, name)?.value;
  }

  /** Undefined removes the value. */
  set(group: string, name: string, value: number | undefined): void {
    const rows = this.#groups.get(group) ?? { size: 0, pages: [{ from: '', text: '' }] };
    const index = pageIndexOf(rows, name);
    const page = rows.pages[index] as Page;
    const earlier = findRow(page, name);
    if (earlier?.value === value) return;

    if (earlier) {
      page.text = page.text.slice(0, earlier.start) + page.text.slice(earlier.end);
      rows.size--;
    }
    if (value !== undefined) {
      page.text += textOf([[name, value]]);
      rows.size++;
    }
    rows.pages.splice(index, 1, ...repaged(page));
    if (rows.size > 0) this.#groups.set(group, rows);
    else this.#groups.delete(group);
  }

  /** A copy, in no particular order. */
  entries(group: string): Row[] {
    return this.#groups.get(group)?.pages.flatMap(rowsOf) ?? [];
  }

  size(group: string): number {
    return this.#groups.get(group)?.size ?? 0;
  }

  groups(): Iterable<string> {
    return this.#groups.keys();
  }
}
