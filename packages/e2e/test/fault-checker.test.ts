import { finalizerOf, markKeys, sourceKeys } from '@kascade/api';
import { describe, expect, test } from 'vitest';
import { judge } from '../src/faults/report.ts';
import { AGENT } from '../src/faults/terms.ts';

const EXECUTOR = 'executor-1';
const data = { life: 'first', revision: '0' };
const second = { life: 'second', revision: '0' };

/** Each request takes 5 ms. */
const request = (user, verb, received, body?, more = {}) => ({
  user,
  verb,
  code: 200,
  received,
  completed: received + 5,
  body,
  ...more,
});
const options = (value) => ({ [sourceKeys.syncOptions]: value });
const propagation = (value) => ({ [sourceKeys.propagation]: value });

const created = (at, annotations = {}, content = data) =>
  request('admin', 'create', at, { data: content, metadata: { annotations } }, { code: 201 });
const annotated = (at, annotations) => request('admin', 'patch', at, { metadata: { annotations } });
const edited = (at) => request('admin', 'patch', at, { data: { revision: '1' } });
const deleted = (at, more?) => request('admin', 'delete', at, {}, more);
const abandoned = (at) => request('admin', 'patch', at, { metadata: { finalizers: null } });
const read = (at, user = EXECUTOR) => request(user, 'get', at);
const finalized = (at) => request(EXECUTOR, 'patch', at, { metadata: { finalizers: [finalizerOf(AGENT)] } });
const released = (at) => request(EXECUTOR, 'patch', at, { metadata: { finalizers: [] } });

const copied = (at, content = data) => request(EXECUTOR, 'patch', at, { data: content }, { code: 201 });
const approved = (at) => annotated(at, { [markKeys.approved]: 'id' });
const retainedLabels = { [markKeys.stateLabel]: 'retained' };
const retained = (at) => request(EXECUTOR, 'patch', at, { metadata: { labels: retainedLabels } });
const removed = (at, body = {}, more = {}) => {
  const preconditions = { uid: 'copy', resourceVersion: '7' };
  return request(EXECUTOR, 'delete', at, { propagationPolicy: 'Background', preconditions, ...body }, more);
};

const object = (metadata = {}, content = data) => ({ metadata, data: content });
const live = object({ finalizers: [finalizerOf(AGENT)] });
const terminating = object({ ...live.metadata, deletionTimestamp: 'then' });
const held = (annotations = {}) =>
  object({ labels: { [markKeys.heldLabel]: 'true' }, annotations: { [markKeys.hold]: '{"id":"id"}', ...annotations } });

/** An ordinary life. Each case doctors a part of it. */
const ordinary = {
  key: 'tenant-1/db',
  onSource: [created(0), deleted(1000), read(1100), released(1300)],
  onCopy: [copied(100), removed(1200)],
};
const under = (annotations) => [created(0, annotations), deleted(1000), read(1100)];
const never = options('Delete=never');
const confirm = options('Prune=confirm');
const recreate = options('Force=always,Replace=always');
const protectedLate = [created(0), deleted(1000), read(1100), annotated(1150, never)];
const lateDelete = { onSource: protectedLate, onCopy: [copied(100), removed(9000)] };
const undeleted = { onCopy: [copied(100)] };
const awaiting = { ...undeleted, onSource: under(confirm), source: terminating, copy: held(), reported: { held: 1 } };
const stray = { ...undeleted, onSource: [...under({}), abandoned(1200)], copy: object(), reported: { stray: 1 } };

function findingsOf({ reported = {}, pauses = [], ...dossier }) {
  const evidence = {
    dossiers: [{ ...ordinary, ...dossier }],
    reported: { held: 0, stray: 0, retained: 0, ...reported },
    pauses,
  };
  return judge(evidence).findings.map(({ check, detail }) => `${check}: ${detail}`);
}

describe('the fault checker', () => {
  test.each(
    Object.entries({
      'an ordinary deletion': {},
      'the annotated propagation': {
        onSource: under(propagation('orphan')),
        onCopy: [copied(100), removed(1200, { propagationPolicy: 'Orphan' })],
      },
      'an approved deletion': { onSource: under(confirm), onCopy: [copied(100), approved(1150), removed(1200)] },
      'a re-create after an edit': { onSource: [created(0, recreate), edited(1000)] },
      'a create that timed out while the name was taken': {
        onSource: [created(0), deleted(1000), { ...created(1050, {}, second), code: 504 }],
      },
      'a source whose DELETE outran its finalizer': {
        onSource: [created(0), deleted(1000, { final: true }), finalized(1002)],
      },
      'that, followed by a namesake that came and went without the finalizer': {
        onSource: [
          created(0),
          deleted(1000, { final: true }),
          finalized(1002),
          created(1050, {}, second),
          deleted(1060, { final: true }),
        ],
      },
      'a DELETE that its preconditions stopped': {
        onSource: [created(0)],
        onCopy: [copied(100), removed(1200, {}, { code: 409 })],
      },
      "a change between the sender's read and its DELETE": { onSource: protectedLate },
      'that window, widened by a pause of the sender': {
        ...lateDelete,
        pauses: [{ replica: EXECUTOR, from: 1110, until: 8900 }],
      },
      'a retained copy': {
        onSource: under(never),
        onCopy: [copied(100), retained(1200)],
        copy: object({ labels: retainedLabels }),
        reported: { retained: 1 },
      },
      'a hold that awaits approval': awaiting,
      'the reported stray of an abandoned source': stray,
    }),
  )('accepts %s', (_, doctored) => expect(findingsOf(doctored)).toEqual([]));

  // biome-ignore format: a table
  test.each([
    ['a live source', /^wrong DELETE.*was live/, { onSource: [created(0), read(1100)] }],
    ['a source deleted only afterwards', /^wrong DELETE.*was live/, { onSource: [created(0), deleted(1201)] }],
    ['a DELETE whose sender was killed', /^wrong DELETE.*was live/, { onSource: [created(0)], onCopy: [copied(100), removed(1200, {}, { code: 504 })] }],
    ['a source that had no finalizer', /^wrong DELETE.*vanished/, { onSource: [created(0), deleted(1000, { final: true })] }],
    ['a source that had lost its finalizer', /^wrong DELETE.*vanished/, { onSource: [created(0), finalized(50), deleted(1000, { final: true })] }],
    ['an abandoned source', /^wrong DELETE.*vanished/, { onSource: [created(0), deleted(1000), abandoned(1100)] }],
    ['a re-create without an edit', /^wrong DELETE.*was live/, { onSource: [created(0, recreate)] }],
    ['a missing precondition', /^wrong DELETE.*precondition/, { onCopy: [copied(100), removed(1200, { preconditions: { uid: 'copy' } })] }],
    ['a second DELETE', /^wrong DELETE.*terminating/, { onCopy: [copied(100), removed(1200), removed(1250)] }],
    ["a late DELETE of the next source's copy", /^wrong DELETE.*was live/, {
      onSource: [...ordinary.onSource, created(1400, {}, second)],
      onCopy: [...ordinary.onCopy, copied(1500, second), removed(1600, { preconditions: { uid: 'next', resourceVersion: '9' } })],
    }],
    ['an ignored annotation', /^wrong propagation.*Background instead of Orphan/, { onSource: under(propagation('orphan')) }],
    ['an ignored rule', /^wrong propagation.*instead of Orphan/, { key: 'tenant-0/db' }],
    ['an annotation changed before the read', /^wrong propagation/, { onSource: [created(0), deleted(1000), annotated(1050, propagation('foreground')), read(1100)] }],
    ['Delete=never', /^lost protection.*said Delete=never/, { onSource: under(never) }],
    ['a read that is too old', /^lost protection/, lateDelete],
    ["another replica's pause", /^lost protection/, { ...lateDelete, pauses: [{ replica: 'executor-2', from: 1110, until: 8900 }] }],
    ["another replica's read", /^lost protection/, { onSource: protectedLate.with(2, read(1100, 'executor-2')) }],
    ['no approval', /^lost protection.*approved/, { onSource: under(confirm) }],
    ['an approval from before the deletion', /^lost protection.*approved/, { onSource: under(confirm), onCopy: [copied(100), approved(500), removed(1200)] }],
    ['the DELETE of a retained copy', /^lost protection.*was retained/, { onCopy: [copied(100), retained(500), removed(1200)] }],
    ['a protected copy that went unaudited', /^lost protection.*no copy is retained/, { ...undeleted, onSource: under(never) }],
    ['a held copy that went unaudited', /^lost protection.*nobody approved/, { ...undeleted, onSource: under(confirm) }],
    ['a source without its finalizer', /^lost protection.*no finalizer/, { ...undeleted, onSource: [created(0)], source: object(), copy: object() }],
    ['an unreported stray', /^leftover copy.*1 copies are stray.*reports 0/, { ...stray, reported: {} }],
    ['a release before the DELETE', /^leftover copy.*released before/, { ...stray, onSource: ordinary.onSource }],
    ['a copy retained unasked', /^leftover copy.*no source asked/, { ...undeleted, copy: object({ labels: retainedLabels }), reported: { retained: 1 } }],
    ['a source that is never released', /^stuck finalizer.*source/, { onSource: under({}), source: terminating }],
    ['a hold that outlasts its approval', /^stuck finalizer/, { ...awaiting, copy: held({ [markKeys.approved]: 'id' }) }],
    ['a hold without a cause', /^stuck finalizer/, { ...awaiting, onSource: under({}) }],
    ['a live source without a copy', /^out of sync/, { onSource: [created(0)], onCopy: [], source: live }],
  ])('rejects %s', (_, finding, doctored) => expect(findingsOf(doctored)).toEqual([expect.stringMatching(finding)]));
});
