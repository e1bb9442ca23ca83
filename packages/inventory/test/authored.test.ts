import { digest, markKeys, sourceKeys } from '@kascade/api';
import { describe, expect, test } from 'vitest';
import {
  authoredContentOf,
  bringsAuthorsChange,
  changesOfUpdate,
  desiredContent,
  emptiesMapOrList,
  FieldRecord,
  nextRepairs,
  recoveredContent,
} from '../src/index.ts';
import { rivalAlternatives } from '../src/objects/alternatives.ts';
import { contentOf } from '../src/objects/content.ts';

/** The field set of a value that has maps alone. */
const setOf = (value) =>
  typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).map(([key, child]) => [`f:${key}`, setOf(child)]))
    : {};
const by = (manager, fields, more = {}) => ({ manager, operation: 'Update', fieldsV1: setOf(fields), ...more });
const object = (fields, managedFields?, metadata = {}) => ({
  metadata: { name: 'web', managedFields, ...metadata },
  ...fields,
});
const core = (kind) => ({ apiVersion: 'v1', kind });
const custom = { apiVersion: 'example.com/v1', kind: 'Database' };
const deployment = { apiVersion: 'apps/v1', kind: 'Deployment' };
const claim = core('PersistentVolumeClaim');
const sized = { accessModes: ['ReadWriteOnce'], volumeMode: 'Block' };
const labelled = { labels: { tier: 'gold', team: 'shop', backup: 'daily' } };
const bound = {
  annotations: { 'pv.kubernetes.io/bind-completed': 'yes', 'pv.kubernetes.io/bound-by-controller': 'yes' },
};

test.each([
  [
    "admission's default class",
    claim,
    object({ spec: { ...sized, storageClassName: 'standard' } }, [by('helm', { spec: sized })]),
    { spec: sized },
  ],
  [
    'a class that the controller assigned later',
    claim,
    object({ spec: { ...sized, storageClassName: 'standard' } }, [
      by('helm', { spec: sized }),
      by('kube-controller-manager', { spec: { storageClassName: 1 } }),
    ]),
    { spec: sized },
  ],
  [
    'a class that the controller assigned, along with more fields than the author wrote',
    claim,
    object(
      { spec: { ...sized, storageClassName: 'standard', volumeName: 'pvc-1' } },
      [
        by('helm', { spec: sized }),
        by('kube-controller-manager', { metadata: bound, spec: { storageClassName: 1, volumeName: 1 } }),
      ],
      bound,
    ),
    { spec: sized },
  ],
  [
    "the class of a StatefulSet's claim, which the controller made, however much was added",
    claim,
    object(
      { spec: { ...sized, storageClassName: 'fast', resources: {} } },
      [
        by('kube-controller-manager', { spec: { ...sized, storageClassName: 1 } }),
        by('resizer', { metadata: labelled, spec: { resources: 1 } }),
      ],
      labelled,
    ),
    { metadata: labelled, spec: { ...sized, storageClassName: 'fast', resources: {} } },
  ],
  [
    "a LimitRange's requests, in resources that were written empty",
    core('Pod'),
    object({ spec: { containers: [{ name: 'main', resources: { requests: { cpu: '1' } } }, { name: 'sidecar' }] } }, [
      { manager: 'helm', fieldsV1: { 'f:spec': { 'f:containers': { 'k:{"name":"main"}': { 'f:resources': {} } } } } },
    ]),
    { spec: { containers: [{ name: 'main', resources: {} }] } },
  ],
  [
    'stringData',
    core('Secret'),
    object({ data: { key: 'eA==' }, type: 'Opaque' }, [by('kubectl', { stringData: { key: 1 } })]),
    { data: { key: 'eA==' } },
  ],
  [
    "a request's requester",
    { apiVersion: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest' },
    object({ spec: { request: 'x', username: 'admin', groups: ['all'] } }),
    { spec: { request: 'x' } },
  ],
  [
    'an old token of an account',
    core('ServiceAccount'),
    object({ secrets: [{ name: 'web-token' }, { name: 'web-token-b7x2k' }] }),
    { secrets: [{ name: 'web-token' }] },
  ],
  [
    'an annotation that came through /status',
    custom,
    object(
      { spec: { size: 1 } },
      [
        by('helm', { spec: { size: 1 } }),
        by('agent', { metadata: { annotations: { ip: 1 } } }, { subresource: 'status' }),
      ],
      { annotations: { ip: '10.0.0.1' } },
    ),
    { spec: { size: 1 } },
  ],
])('what the author wrote is told from the rest: %s', (_, kind, source, expected) => {
  expect(authoredContentOf(kind, source)).toEqual(expected);
});

test.each([
  ['there are none', undefined],
  ["only Kascade's finalizer has an entry", [by('kascade-marks', { metadata: { finalizers: [] } })]],
  ['nobody owns any of the spec', [by('kubectl-label', { metadata: { labels: { tier: 1 } } })]],
  ['they are of another version', [by('helm', { spec: { size: 1 } }, { apiVersion: 'example.com/v2' })]],
  ['a webhook has moved a field', [by('helm', { spec: { size: 1, password: 1 } })]],
  ['one manager owns the spec whole', [by('helm', { spec: {} }), by('kubectl-edit', { spec: { size: 1 } })]],
  [
    "a webhook has changed an item's key",
    [{ fieldsV1: { 'f:spec': { 'f:size': {}, 'f:ports': { 'k:{"port":1}': {} } } } }],
  ],
])('all is copied where managedFields cannot tell: %s', (_, managedFields) => {
  const spec = { size: 1, ports: [{ port: 2 }] };
  expect(authoredContentOf(custom, object({ spec }, managedFields))).toEqual({ spec });
});

/** A copy as Kascade leaves it. */
function copyOf(content, others = []) {
  const annotations = { [markKeys.digest]: 'any', [markKeys.fields]: FieldRecord.of(content).toString() };
  return object(content, [by('kascade', content, { operation: 'Apply' }), ...others], { annotations });
}

describe('a copy from before authors were told apart', () => {
  const spec = { size: 1, injected: 'hub' };
  const sourceWith = (fields) => object({ spec: { ...spec, ...fields } }, [by('helm', { spec: { size: 1 } })]);
  const annotations = { [markKeys.digest]: digest(contentOf('Database.example.com', sourceWith({}))) };
  const copy = object({ spec }, [by('kascade', { spec }, { operation: 'Apply' })], { annotations });

  test('keeps a filled-in field for as long as the source has it', () => {
    const desired = (fields) => desiredContent({ kind: custom, source: sourceWith(fields), copy });
    expect(desired({ size: 2 })).toEqual({ spec: { size: 2, injected: 'hub' } });
    expect(desired({ injected: 'other' })).toEqual({ spec: { size: 1 } });
  });

  test("is changed by the author's edit, and not by a new default", () => {
    const isChanged = (fields) => bringsAuthorsChange({ kind: custom, source: sourceWith(fields), copy });
    expect([isChanged({ size: 2 }), isChanged({ added: true })]).toEqual([true, false]);
  });
});

describe('a CA bundle', () => {
  const kind = { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService' };
  const spec = { group: 'metrics.example.com', version: 'v1' };
  const withCa = { ...spec, caBundle: 'aHVi' };
  const adder = (manager) => by(manager, { spec: { caBundle: 1 } });

  test.each([
    ["that the source's injector wrote is left out", [by('helm', { spec }), adder('cainjector')], spec],
    ['that a person added is copied', [by('helm', { spec }), adder('kubectl-patch')], withCa],
    ["that the object's maker wrote is copied", [by('operator', { spec: withCa })], withCa],
    ['that the author wrote as well is copied', [by('helm', { spec: withCa }), adder('cainjector')], withCa],
  ])('%s', (_, managedFields, expected) => {
    expect(authoredContentOf(kind, object({ spec: withCa }, managedFields))).toEqual({ spec: expected });
  });

  test("that takes the place of the author's placeholder is no change by the author", () => {
    const source = object({ spec: withCa }, [by('helm', { spec }), adder('cainjector')]);
    expect(bringsAuthorsChange({ kind, source, copy: copyOf({ spec: { ...spec, caBundle: 'Cg==' } }) })).toBe(false);
  });
});

describe('nothing is re-created', () => {
  test('because the source has lost its managedFields', () => {
    const source = object({ spec: { ...sized, storageClassName: 'standard' } });
    const copy = copyOf({ spec: sized });
    copy.metadata.annotations[markKeys.digest] = digest(contentOf(claim.kind, source));
    expect(bringsAuthorsChange({ kind: claim, source, copy })).toBe(false);
  });

  test("because the binder has completed a volume's reference", () => {
    const claimRef = { namespace: 'shop', name: 'data' };
    const source = object({ spec: { ...sized, claimRef: { ...claimRef, kind: claim.kind, uid: 'one' } } }, [
      by('helm', { spec: sized }),
      by('kube-controller-manager', { spec: { claimRef: {} } }),
    ]);
    const copy = copyOf({ spec: { ...sized, claimRef } });
    expect(bringsAuthorsChange({ kind: core('PersistentVolume'), source, copy })).toBe(false);
  });

  test('because an ignored field has left the source, unlike any other', () => {
    const pairing = {
      kind: custom,
      source: object({ spec: { size: 1 } }),
      copy: copyOf({ spec: { size: 1, tier: 1 } }),
    };
    const resource = { ignoreDifferences: { jsonPointers: ['/spec/tier'] } };
    expect([bringsAuthorsChange({ ...pairing, resource }), bringsAuthorsChange(pairing)]).toEqual([false, true]);
  });
});

test.each([
  ['nothing for an ignored field', { size: 1, tier: 'b' }, ['/spec/tier'], []],
  ['a field that is not ignored', { size: 1, tier: 'b' }, [], [{ actual: 'edited', wanted: 'b' }]],
  [
    'a field that has left the source and was edited on the copy',
    { size: 1 },
    [],
    [{ actual: 'edited', wanted: undefined }],
  ],
])('an update changes %s', (_, spec, jsonPointers, expected) => {
  const { metadata } = copyOf({ spec: { size: 1, tier: 'a' } });
  const managedFields = [
    by('kascade', { spec: { size: 1 } }, { operation: 'Apply' }),
    by('kubectl-edit', { spec: { tier: 1 } }),
  ];
  const copy = { metadata: { ...metadata, managedFields }, spec: { size: 1, tier: 'edited' } };
  const pairing = { kind: custom, resource: { ignoreDifferences: { jsonPointers } }, source: object({ spec }), copy };
  expect(changesOfUpdate(desiredContent(pairing), pairing)).toMatchObject(expected);
});

test.each([
  ['a map', {}, { a: 1 }, { 'f:a': {} }, true],
  ['a keyed list', [], [{ name: 'a' }], { 'k:{"name":"a"}': { '.': {}, 'f:name': {} } }, true],
  ['a set', [], ['a'], { 'v:"a"': {} }, true],
  ['an atomic list', [], ['a'], {}, false],
  ["a list of others' items", [], ['a'], { '.': {} }, false],
])('an apply that empties %s is told from one that it can carry', (_, empty, before, fieldSet, expected) => {
  const copy = object({ spec: { it: before } }, [{ manager: 'kascade', fieldsV1: { 'f:spec': { 'f:it': fieldSet } } }]);
  expect(emptiesMapOrList({ spec: { it: empty } }, copy)).toBe(expected);
});

describe('replicas', () => {
  const scale = { subresource: 'scale' };
  const owner = (manager, more?) => [by(manager, { spec: { replicas: 1 } }, more)];
  const sourceWith = (replicas, owners) =>
    object({ spec: { paused: true, replicas } }, [by('helm', { spec: { paused: 1, selector: 1 } }), ...owners]);
  const copyScaledBy = (manager) => {
    const copy = copyOf({ spec: { paused: true, replicas: 2 } });
    const managedFields = [by('kascade', { spec: { paused: 1 } }), ...owner(manager, scale)];
    return { metadata: { ...copy.metadata, managedFields }, spec: { paused: true, replicas: 9 } };
  };

  test.each([
    ['that were applied are left to an autoscaler', 2, owner('flux', { operation: 'Apply' }), 'keda', undefined],
    ['that were applied arrive when they change', 3, owner('flux', { operation: 'Apply' }), 'keda', 3],
    ['that were applied are kept against a person', 2, owner('flux', { operation: 'Apply' }), 'kubectl', 2],
    ['that were posted are left to an autoscaler', 2, owner('helm'), 'keda', undefined],
    ['that were posted arrive when they change', 3, owner('helm'), 'keda', 3],
    ['that were posted are kept against a person', 2, owner('helm'), 'kubectl', 2],
    ['that are the default are left to a person', 1, [], 'kubectl', undefined],
    ['that were scaled without a trace are kept against a person', 3, [], 'kubectl', 3],
    ["that the source's autoscaler set stay there", 3, owner('kube-controller-manager', scale), 'kubectl', undefined],
    ["that the source's KEDA took to zero stay there", 0, owner('keda', scale), 'kube-controller-manager', undefined],
  ])('%s', (_, replicas, owners, scaler, sent) => {
    const content = desiredContent({
      kind: deployment,
      source: sourceWith(replicas, owners),
      copy: copyScaledBy(scaler),
    });
    expect(content.spec).toEqual({ paused: true, replicas: sent });
  });

  test("that may be an autoscaler's re-create nothing", () => {
    const copy = copyOf({ spec: { paused: true, replicas: 1 } });
    const isChanged = (owners) => bringsAuthorsChange({ kind: deployment, source: sourceWith(3, owners), copy });
    expect([[], owner('kube-controller-manager', scale), owner('kubectl', scale)].map(isChanged)).toEqual([
      false,
      false,
      true,
    ]);
  });
});

test("what the author wrote is recovered from a copy, without the service cluster's additions", () => {
  const { metadata } = copyOf({ spec: { size: 1, limits: { cpu: 1 } } });
  const copy = {
    metadata: {
      labels: { [markKeys.setLabel]: 'all', theirs: 'yes' },
      annotations: { ...metadata.annotations, [markKeys.policy]: '{"syncOptions":"Prune=confirm"}' },
      managedFields: [by('kascade', { spec: { size: 1 } }), by('tuner', { spec: { limits: { cpu: 1, memory: 1 } } })],
    },
    spec: { size: 1, limits: { cpu: 4, memory: 2 }, region: 'default' },
    status: { phase: 'Ready' },
  };
  expect(recoveredContent(custom, copy)).toEqual({
    metadata: { annotations: { [sourceKeys.syncOptions]: 'Prune=confirm' } },
    spec: { size: 1, limits: { cpu: 4 } },
  });
});

test('the record of a large object stays small, and still tells a change', () => {
  const data = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`key-${index}`, 'one']));
  const copy = copyOf({ data });
  expect(copy.metadata.annotations[markKeys.fields].length).toBeLessThanOrEqual(6000);
  const isChanged = (more) =>
    bringsAuthorsChange({ kind: core('ConfigMap'), source: object({ data: { ...data, ...more } }), copy });
  expect([isChanged({}), isChanged({ 'key-7': 'two' })]).toEqual([false, true]);
});

test('a field that the server does not store is contested after three repairs in a row', () => {
  const content = { spec: { size: 1, paused: false, gated: 'on' } };
  const copy = copyOf({ spec: { size: 1 } });
  const contestAt = (minute) => {
    const repairs = nextRepairs(content, copy, new Date(minute * 60_000));
    copy.metadata.annotations[markKeys.repairs] = JSON.stringify(repairs);
    return repairs.contested?.match(/jsonPointers: (.*)}/)[1];
  };
  expect([0, 1, 2, 60].map(contestAt)).toEqual([undefined, undefined, '[/spec/gated]', undefined]);
});

const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget' };
test.each([
  ['the other of two', budget, { minAvailable: 1 }, { maxUnavailable: 1 }, [['spec', 'maxUnavailable']]],
  ['one that the source has neither of', budget, {}, { maxUnavailable: 1 }, []],
  ["a custom kind's", custom, { minAvailable: 1 }, { maxUnavailable: 1 }, []],
])("another's field is taken off a copy only if it excludes the source's: %s", (_, kind, spec, added, expected) => {
  const copy = object({ spec: added }, [by('kubectl-edit', { spec: added })]);
  expect(rivalAlternatives(kind, copy, { spec })).toEqual(expected);
});
