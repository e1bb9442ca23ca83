import { compileMapping } from '../src/index.ts';

export const workspace = { name: 'ws1', path: 'root:shop' };

export const source = {
  apiVersion: 'example.com/v1',
  kind: 'Database',
  metadata: { name: 'orders', namespace: 'team' },
  spec: { size: 3, id: 9007199254740993n, none: null, password: 'a+b<c', users: [{ name: 'ann' }, { name: 'bob' }] },
};

export const copy = {
  ...source,
  metadata: { name: 'orders-1', namespace: 'ws1' },
  spec: { ...source.spec, users: [{ name: 'x-ann' }, { name: 'x-bob' }] },
  status: { host: 'db.internal', ready: true },
};

export const subject = {
  source,
  workspace,
  defaultPlace: { namespace: 'k-1', name: 'orders' },
  copyIsNamespaced: true,
};

export const mappingOf = (fields) => compileMapping({ apiVersion: 'example.com/v1', kind: 'Database', ...fields }, 'r');

/** The value of an answer, or its problem. */
export const unwrap = (mapped) => (mapped.outcome === 'mapped' ? mapped.value : mapped.problem);
