import { expect, test } from 'vitest';
import { countsAsAnswer } from '../src/index.ts';

const uses = [{ kind: 'Secret', name: 'key' }];
const labelled = (app) => ({ selector: { matchLabels: { app } } });

// biome-ignore format: a table
test.each([
  // entry                                                    a find, nothing, a find without a status
  [{ path: 'spec.secret' },                                   true,   true,    true],
  [{ path: 'spec.status.secret' },                            true,   true,    true],
  [{ template: '{{ if .Object.spec.page }}status-page{{ end }}' }, true, true, true],
  [{ path: 'spec.secret', ...labelled('app.status') },        true,   true,    true],
  [{ path: 'status.secret' },                                 true,   false,   false],
  [{ template: '{{ .Object.status.secret | default "a" }}' }, true,   false,   false],
  [{ template: '{{ index .Object "status" "secret" }}' },     true,   false,   false],
  [{ template: 'key', namespace: { path: 'status.space' } },  true,   false,   false],
  [labelled('{{ .LocalObject.status.id }}'),                  true,   false,   false],
  [labelled('{{ .RemoteObject.metadata.uid }}'),              false,  false,   false],
])('which answers of %j end its earlier uses', (entry, ...expected) => {
  const answers = [[uses, true], [[], true], [uses, false]];
  expect(answers.map((answer) => countsAsAnswer(entry, ...answer))).toEqual(expected);
});
