import { digest } from '@kascade/api';
import { ApiError } from '@kascade/kube';
import { expect, test } from 'vitest';
import { sendBack, withdraw } from '../src/steps/send-back.ts';

const place = { namespace: 'team', name: 'dsn' };
const content = { data: { key: 'b25l' } };

/** An execution whose source side answers every write with that code. */
function answering(code: number, existing) {
  const fail = () => Promise.reject(new ApiError('write', code, { kind: 'Status', message: 'exceeded quota' }));
  return {
    agent: 'east',
    facts: {
      object: { apiVersion: 'v1', kind: 'Secret', workspace: '', ...place },
      return: { offer: { place, uid: 'original', digest: digest(content), marks: {} } },
    },
    service: { get: async () => ({ ...content, metadata: { ...place, uid: 'original' } }) },
    source: { create: fail, put: fail, delete: fail },
    verified: { source: existing },
    left: {},
  };
}

test.each([
  ['SendBackRefused', sendBack, undefined],
  ['DeleteRefused', withdraw, { metadata: { uid: 'returned', resourceVersion: '1' } }],
])('the tenant is told of a refusal by %s, and not of an outage', async (reason, step, existing) => {
  expect(await step(answering(403, existing), {})).toMatchObject({
    code: 'Refused',
    event: { reason, message: expect.stringContaining('exceeded quota') },
  });
  await expect(step(answering(503, existing), {})).rejects.toThrow('503');
});

test.each([
  ['dsn', 'SendBackRefused'],
  ['another', 'Conflict'],
])('where api-syncagent has sent back %s, a set that replaces it gets as far as %s', async (name, reason) => {
  const execution = answering(403, { metadata: { uid: 'returned', resourceVersion: '1' } });
  const annotations = { 'related-resources.syncagent.kcp.io/app.0': JSON.stringify({ namespace: 'team', name }) };
  execution.source.get = async () => ({ metadata: { annotations } });
  expect(await sendBack(execution, { inheritedOnly: true })).toMatchObject({ event: { reason } });
});
