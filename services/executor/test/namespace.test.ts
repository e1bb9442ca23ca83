import { placeOf } from '@kascade/rules';
import { expect, test } from 'vitest';
import { namespaceFor } from '../src/namespace.ts';

const NAMESPACE = { 'kascade.dev/source-namespace': 'shop' };
const WORKSPACE = { 'kascade.dev/source-workspace': '2x9f' };
const PATH = 'kascade.dev/source-workspace-path';
const LONG_PATH = `root:${'a'.repeat(60)}`;

function marksUnder(naming, { workspace = '2x9f', namespace = 'shop', workspacePath = 'root:eu:acme' } = {}) {
  const object = { apiVersion: 'v1', kind: 'Secret', workspace, namespace, name: 'key' };
  const place = placeOf({ set: { spec: { naming } } }, object, false);
  const { labels, annotations } = namespaceFor({ object, workspacePath }, place).metadata;
  const { 'kascade.dev/holds-copies': holdsCopies, ...others } = labels;
  expect(holdsCopies).toBe('true');
  return [others, annotations?.[PATH]];
}

// biome-ignore format: a table
test.each([
  ['isolated', 'all of it', {}, { ...NAMESPACE, ...WORKSPACE, [PATH]: 'root.eu.acme' }, 'root:eu:acme'],
  ['isolated', 'no workspace on a plain source', { workspace: '' }, NAMESPACE, undefined],
  ['isolated', 'a long path only in the annotation', { workspacePath: LONG_PATH }, { ...NAMESPACE, ...WORKSPACE }, LONG_PATH],
  ['same', 'no workspace, since they share it', {}, NAMESPACE, undefined],
  ['same', 'nothing, if a tenant names it after the workspace', { namespace: '2x9f' }, {}, undefined],
  ['api-syncagent', 'no namespace, since they share it', {}, { ...WORKSPACE, [PATH]: 'root.eu.acme' }, 'root:eu:acme'],
  ['api-syncagent', 'the namespace on a plain source', { workspace: '' }, NAMESPACE, undefined],
])('under naming %s, a new namespace says %s', (naming, _, source, labels, path) =>
  expect(marksUnder(naming, source)).toEqual([labels, path]),
);
