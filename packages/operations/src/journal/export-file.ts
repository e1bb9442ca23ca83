import { createHash } from 'node:crypto';
import { decodeEvent } from '@kascade/bus';
import { z } from 'zod';
import { configurationEntry, type Entry } from './entry.ts';

const FORMAT = 'kascade-journal';
const VERSION = 1;

/** The lines of a file that are no events. */
const Frame = z.discriminatedUnion('type', [
  z.object({ type: z.literal('header'), format: z.literal(FORMAT), v: z.int() }),
  z.object({ type: z.literal('configuration'), digest: z.string(), configuration: z.unknown() }),
  z.object({ type: z.literal('end'), lines: z.int(), sha256: z.string() }),
]);

/** What the last line says of the lines before it. */
class Seal {
  lines = 0;
  readonly #hash = createHash('sha256');

  add(line: string): string {
    this.lines++;
    this.#hash.update(`${line}\n`);
    return `${line}\n`;
  }

  sha256 = (): string => this.#hash.copy().digest('hex');
}

/** Many readers, Node's among them, end a line at these separators, which JSON would leave as they are. */
const jsonLine = (value: object): string =>
  JSON.stringify(value).replace(
    /[\u0085\u2028\u2029]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** The lines of an export. `about` goes into the header. */
export async function* exportLines(about: object, entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  const seal = new Seal();
  yield seal.add(jsonLine({ type: 'header', format: FORMAT, v: VERSION, ...about }));
  for await (const entry of entries) {
    if (entry.type === 'event') yield seal.add(jsonLine(entry.event));
    if (entry.type === 'configuration') yield seal.add(jsonLine({ ...entry, where: undefined }));
  }
  yield `${JSON.stringify({ type: 'end', lines: seal.lines, sha256: seal.sha256() })}\n`;
}

function frameOf(line: string): z.infer<typeof Frame> | undefined {
  try {
    return Frame.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** Reads an export, or several that were joined, and goes on past what is damaged. `path` names it in errors. */
export async function* readExport(lines: AsyncIterable<string>, path: string): AsyncGenerator<Entry> {
  let number = 0;
  let readable = false;
  /** Absent before the header and after the end. */
  let seal: Seal | undefined;
  let damaged = false;
  const damage = (problem: string): Entry => {
    damaged = true;
    return { where: `line ${number}`, type: 'damage', problem };
  };

  for await (const text of lines) {
    const where = `line ${++number}`;
    const line = text.trim();
    if (!line) continue;
    const { event, problem = '' } = decodeEvent(line);
    const frame = event ? undefined : frameOf(line);
    readable ||= (event ?? frame) !== undefined;

    if (frame?.type === 'header') {
      if (frame.v > VERSION) {
        throw new Error(`${path} has format ${frame.v}, and this version reads up to ${VERSION}: upgrade Kascade`);
      }
      if (seal) yield damage('another export starts here, so the one before it is cut off');
      seal = new Seal();
      damaged = false;
    } else if (!seal) {
      seal = new Seal();
      if (event ?? frame) yield damage('the header is missing before this line');
    }

    if (frame?.type === 'end') {
      if (!damaged && frame.lines !== seal.lines) {
        yield damage(`${frame.lines} lines were exported before this one, and ${seal.lines} are here`);
      } else if (!damaged && frame.sha256 !== seal.sha256()) {
        yield damage('the checksum does not match: a line before this one was changed');
      }
      seal = undefined;
      continue;
    }
    seal.add(line);
    if (event) yield { where, type: 'event', event };
    else if (frame?.type === 'configuration') yield configurationEntry(where, frame.digest, frame.configuration);
    else if (!frame) yield damage(problem);
  }
  if (!readable) throw new Error(`${path} is no export: kascade export writes JSON Lines in UTF-8, uncompressed`);
  if (seal) yield damage('the file is cut off here: its end line is missing');
}
