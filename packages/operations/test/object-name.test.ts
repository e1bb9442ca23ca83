import { expect, test } from 'vitest';
import { matchKind, splitName } from '../src/names/object-name.ts';

const type = (apiVersion: string, kind: string, ...short: string[]) => ({
  apiVersion,
  kind,
  aliases: [kind.toLowerCase(), `${kind.toLowerCase()}s`, ...short],
});
const types = [
  type('v1', 'Service', 'svc'),
  type('batch/v1', 'Job'),
  type('serving.example.com/v1', 'Service'),
  type('a.example.com/v2', 'Database', 'db'),
  type('a.example.com/v1', 'Database', 'db'),
  type('b.example.com/v1', 'Database'),
];

test.each([
  ['job', 'batch/v1'],
  ['JOBS', 'batch/v1'],
  ['Job.batch', 'batch/v1'],
  ['service', 'v1'],
  ['service.serving.example.com', 'serving.example.com/v1'],
  ['db', 'a.example.com/v2'],
  ['databases.v1.a.example.com', 'a.example.com/v1'],
  ['job.apps', undefined],
])('%s is in %s', (spelling, apiVersion) => {
  expect(matchKind(spelling, types)?.apiVersion).toBe(apiVersion);
});

test('a kind of several groups must be spelled out', () => {
  expect(() => matchKind('database', types)).toThrow('Database.a.example.com, Database.b.example.com');
});

test.each(['job', 'job/', '/x', 'team/job/x'])('%s names no object', (text) => {
  expect(() => splitName(text)).toThrow('write KIND/NAME');
});
