import { expect, test } from 'vitest';
import { printableName, revivePrintable } from '../src/ui/printable.ts';

test.each([
  ['prod\u202egnitset', 'prod\\u202egnitset'],
  ['ad\u200bmin', 'ad\\u200bmin'],
  ['two\nlines', 'two\\u000alines'],
  ['tag\u{e0041}', 'tag\\udb40\\udc41'],
  [`Z${'\u0301'.repeat(5)}`, `Z${'\\u0301'.repeat(5)}`],
  ['größe שלום 🐘', 'größe שלום 🐘'],
])('a name is drawn with nothing hidden: %j', (name, drawn) => expect(printableName(name)).toBe(drawn));

test('a report is printable, but for what goes back to the console', () => {
  const goesBack = { object: { apiVersion: 'v1', name: 'a\u202e' }, yaml: 'a\u202e' };
  const report = JSON.stringify({ ...goesBack, warnings: ['a\u202e\nb'] });
  expect(JSON.parse(report, revivePrintable)).toEqual({ ...goesBack, warnings: ['a\\u202e\nb'] });
});
