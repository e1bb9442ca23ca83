import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { copySetKind } from '@kascade/api';
import { describe, expect, test } from 'vitest';
import { runKascade } from '../../e2e/src/command.ts';

const FIXTURE = fileURLToPath(new URL('fixtures/export-v1.jsonl', import.meta.url));
const lines = readFileSync(FIXTURE, 'utf8').trim().split('\n');
const records = lines.map((line) => JSON.parse(line));
const DECISIONS = new Set(records.flatMap(({ type, id }) => (type === 'decision' ? id : []))).size;

async function run(args: string[], input: string) {
  const { code, stdout, stderr } = await runKascade(['replay', ...args, '-o', 'json'], { input });
  return { code, stderr, ...JSON.parse(stdout || '{}') };
}
const replay = (given: string[], ...args: string[]) => run(['-', ...args], given.join('\n'));

function edited(index: number, edit: (record) => unknown): string[] {
  const record = structuredClone(records[index]);
  edit(record);
  return lines.with(index, JSON.stringify(record));
}

const deletion = records.findIndex(({ plan }) => plan?.step.action === 'delete');
const inline = records.findIndex(({ decision }) => decision?.plan.step.action === 'delete');
const places = ({ listed }) => listed.map(({ where }) => where);

describe.concurrent('an export of format 1', () => {
  test('is read without a server, and its steps are decided as they were', async () => {
    const { stdout } = await runKascade(['replay', FIXTURE, '-o', 'json'], { env: { KUBECONFIG: '/absent' } });
    const { decisions, damage, tampering, differences } = JSON.parse(stdout);
    expect([decisions, damage.count, tampering.count]).toEqual([DECISIONS, 0, 0]);
    // A later version may word its reasons differently.
    expect(differences.listed.filter(({ recorded, replayed }) => recorded !== replayed)).toEqual([]);
  });

  test('reads the same with a byte order mark, CRLF and blank lines', async () => {
    const saved = lines.map((line, index) => `${index === 0 ? '\ufeff' : ''}${line}\r\n\r`);
    expect(await replay(saved)).toMatchObject({ decisions: DECISIONS, damage: { count: 0 } });
  });

  test('a line separator within a string does not end the line', async () => {
    const unsealed = edited(0, (it) => Object.assign(it, { agent: 'a\u2028b\u2029c' })).slice(0, -1);
    const { damage, decisions } = await replay(unsealed);
    expect([decisions, damage.listed]).toEqual([
      DECISIONS,
      [{ where: `line ${unsealed.length}`, problem: expect.stringContaining('cut off') }],
    ]);
  });

  test('a Decision counts once when it is repeated, and when only its Outcome is left', async () => {
    expect(await replay([...lines, ...lines])).toMatchObject({ decisions: DECISIONS, damage: { count: 0 } });
    const agedOut = lines.filter((_, index) => records[index].decision || !records[index].id);
    expect((await replay(agedOut)).decisions).toBe(records.filter((it) => it.decision).length);
  });
});

describe.concurrent('tampering is found', () => {
  const orphan = ({ plan }) => Object.assign(plan.step.deletion, { propagation: 'auto' });
  const configuration = records.findIndex(({ type }) => type === 'configuration');

  test.each([
    ['a Decision', 'differences', deletion, orphan],
    ['the Decision in an Outcome', 'differences', inline, (it) => orphan(it.decision)],
    [
      "a Decision's Observation",
      'tampering',
      deletion,
      (it) => Object.assign(it.observation.facts.source, { uid: 'x' }),
    ],
    ['a configuration', 'tampering', configuration, (it) => Object.assign(it.configuration, { agent: 'other' })],
  ])('in %s', async (_, sort, index, edit) => {
    const result = await replay(edited(index, edit));
    expect(places(result[sort])).toContain(`line ${index + 1}`);
    expect(result.code).toBe(1);
  });
});

describe.concurrent('damage is reported by line, and the rest is replayed', () => {
  const last = lines.length;
  test.each([
    ['a garbled line', lines.with(inline, '{"type":"outc'), inline + 1, 'not valid JSON'],
    ['a field of the wrong type', edited(inline, (it) => Object.assign(it, { calls: 1 })), inline + 1, 'calls'],
    ['a changed Outcome', edited(inline, (it) => Object.assign(it, { message: 'x' })), last, 'checksum'],
    ['a missing line', lines.toSpliced(inline, 1), last - 1, 'were exported'],
    ['a missing header', lines.slice(1), 1, 'header is missing'],
    ['a cut between lines', lines.slice(0, -1), last - 1, 'cut off'],
    ['a cut within a line', lines.with(-1, '{"type":"en'), last, 'not valid JSON'],
  ])('%s', async (_, given, line, problem) => {
    const { code, damage, decisions, differences } = await replay(given);
    expect(damage.listed[0]).toEqual({ where: `line ${line}`, problem: expect.stringContaining(problem) });
    expect(decisions).toBe(DECISIONS);
    expect(code).toBe(differences.count > 0 ? 1 : 2);
  });
});

test('history shows what a damaged file has, and exits with 2', async () => {
  const history = (given: string[]) => runKascade(['history', '--file', '-'], { input: given.join('\n') });
  const [whole, cut] = await Promise.all([history(lines), history(lines.slice(0, -1))]);
  expect(whole.code).toBe(0);
  expect(cut).toEqual({ code: 2, stdout: whole.stdout, stderr: expect.stringContaining('cut off') });
});

describe.concurrent('replay refuses', () => {
  test.each([
    [
      'a newer format',
      edited(0, (it) => Object.assign(it, { v: 2 })),
      [],
      'has format 2, and this version reads up to 1',
    ],
    ['a file that is no export', ['kind: CopySet'], [], 'is no export'],
    ['a set that no event is of', lines, ['--set', 'other'], 'no event matches'],
    ['an object that no event is of', lines, ['--object', 'job/other'], 'no event matches'],
    ['a time without a zone', lines, ['--since', '2026-03-01T14:00'], 'with its zone'],
  ])('%s', async (_, given, args, message) => {
    expect(await replay(given, ...args)).toEqual({ code: 3, stderr: expect.stringContaining(message) });
  });
});

describe.concurrent('a what-if', () => {
  const { set } = records.findLast(({ configuration }) => configuration?.set).configuration;
  function whatIf(change: object, name = set.name) {
    const input = JSON.stringify({ ...copySetKind, metadata: { name }, spec: { ...set.spec, ...change } });
    return run([FIXTURE, '--with', '-'], input);
  }

  test.each([
    ['the same set', {}, []],
    [
      'a locked option',
      { syncOptions: ['Force=confirm'], locked: ['Force'] },
      ['1 re-create would have been held', '1 refused update would have been held', '1 PUT would have been applied'],
    ],
    ['a new budget', { deletionBudget: { max: 2, per: '1h' } }, ['5 deletions would have been held']],
  ])('of %s', async (_, change, expected) => {
    const { summary } = (await whatIf(change)).whatIf;
    expect(summary.map(({ text }) => text).sort()).toEqual(expected.toSorted());
  });

  test('of a kind in another letter case names the field', async () => {
    const input = JSON.stringify({ ...copySetKind, kind: 'copyset', metadata: { name: set.name }, spec: set.spec });
    const stderr = expect.stringContaining('standard input:1: kind');
    expect(await run([FIXTURE, '--with', '-'], input)).toEqual({ code: 3, stderr });
  });

  test('of a set that the journal does not have is refused', async () => {
    expect(await whatIf({}, 'other')).toEqual({ code: 3, stderr: expect.stringContaining('a set named other') });
  });
});
