import { type Configuration, CopySetSpec, type Facts, type Plan } from '@kascade/api';
import { decide } from '../src/index.ts';

export const NOW = '2030-01-01T00:00:00Z';
export const database = { apiVersion: 'example.com/v1', kind: 'Database' };
export const object = { ...database, workspace: '', namespace: 'team', name: 'db' };
export const place = { namespace: 'team', name: 'db' };
const selector = { matchExpressions: [{ key: 'excluded', operator: 'DoesNotExist' }] };

export function configured(spec = {}, { defaults = {}, deleting = false } = {}): Configuration {
  const resources = [{ ...database, selector }];
  const set = { name: 'set', deleting, spec: CopySetSpec.parse({ resources, ...spec }) };
  return { agent: 'agent', agentNamespace: 'kascade-system', set, defaults };
}

/** A source with its copy, in sync, but for the given fields. */
export function pair(policy = {}, source = {}, copy = {}): Facts {
  return {
    object,
    source: { uid: 'source', resourceVersion: '1', protected: true, digest: 'one', policy, ...source },
    copy: {
      uid: 'copy',
      resourceVersion: '1',
      place,
      digest: 'one',
      drifted: false,
      marks: { set: 'set', policy },
      ...copy,
    },
  };
}

export const changed = (policy = {}) => pair(policy, { digest: 'two' });
export const deleted = (policy = {}) => pair(policy, { deletedAt: NOW });
export const deselected = (policy = {}) => pair({ ...policy, labels: { excluded: 'true' } });
export const vanished = (policy = {}) => ({ ...pair(policy), source: undefined });
export const occupied = (policy = {}, occupant = {}) => ({
  ...pair(policy, { protected: false }),
  copy: undefined,
  occupant: { uid: 'occupant', resourceVersion: '1', place, ...occupant },
});

/** Each way that a plan can go: the step or its first way, then after an immutable change, then after any other refusal. */
export const waysOf = ({ step }: Plan) =>
  step.action === 'update' ? [step.first, step.ifImmutable, step.ifRefused] : [{ ...step, way: step.action }];

/** A plan in a few words. */
export function answer(facts: Facts, configuration = configured()): string {
  const describe = ({ way, hold, marks }) => (hold ? `hold-${hold.step}` : way === 'keep' ? marks.state : way);
  return waysOf(decide(facts, configuration)).map(describe).join(' ');
}
