import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readDocuments } from '../src/read-documents.ts';

const dir = mkdtempSync(join(tmpdir(), 'kascade-documents-'));
afterAll(() => rmSync(dir, { recursive: true }));

function read(content: string | Buffer) {
  const path = join(dir, 'in.yaml');
  writeFileSync(path, content);
  return readDocuments(path);
}

test.each([
  ['several documents, some empty', '---\nkind: A\n---\n# nothing\n---\nkind: B\n---\n'],
  ['a byte-order mark and CRLF', '\ufeffkind: A\r\n---\r\nkind: B\r\n'],
  ['a List', 'kind: List\nitems:\n- kind: A\n- kind: B\n'],
  ['JSON with tabs', '{\n\t"kind": "List",\n\t"items": [{"kind": "A"}, {"kind": "B"}]\n}'],
])('reads %s', async (_, text) => {
  expect((await read(text)).map(({ value }) => value)).toEqual([{ kind: 'A' }, { kind: 'B' }]);
});

test('keeps a 64-bit integer', async () => {
  expect((await read('small: 1\nlarge: 9007199254740993'))[0].value).toEqual({ small: 1, large: 9007199254740993n });
});

test('locates a field, or the nearest one that holds it', async () => {
  const [, second] = await read('kind: List\nitems:\n- kind: A\n- kind: B\n  spec:\n    list:\n    - one\n    - two\n');
  const lines = [[], ['spec', 'list', 1], ['spec', 'absent']].map((path) => second.at(path).split(':').at(-1));
  expect(lines).toEqual(['4', '8', '5']);
});

test.each([
  ['kind: A\n---\nkind: B\nkind: C\n', /in.yaml:4: not valid YAML or JSON/],
  ['kind: A\n---\njust words\n', /in.yaml:3: expected an object/],
  ['kind: *nowhere\n', /in.yaml:1: not valid YAML or JSON/],
  ['# nothing\n', /in.yaml holds no document/],
  [Buffer.from('\ufeffkind: A', 'utf16le'), /in.yaml is not UTF-8/],
])('refuses %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
