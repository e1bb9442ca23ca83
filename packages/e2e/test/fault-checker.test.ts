import { finalizerOf, markKeys, sourceKeys } from '@kascade/api';
import { describe, expect, test } from 'vitest';
import { judge } from '../src/faults/report.ts';
import { AGENT, BUDGET, GRACE_MS } from '../src/faults/terms.ts';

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
const approved = (at, id = 'id') => annotated(at, { [markKeys.approved]: id });
const holding = (at, more = {}) => {
  const hold = JSON.stringify({ id: 'id', propagation: 'background', ...more });
  return request(EXECUTOR, 'patch', at, { metadata: { annotations: { [markKeys.hold]: hold } } });
};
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
const missed = (at) => ({ ...read(at), code: 404 });
const followedLate = (...between) => [
  created(0),
  deleted(1000, { final: true }),
  ...between,
  created(1150, {}, second),
];
const lateDelete = { onSource: protectedLate, onCopy: [copied(100), removed(9000)] };
const undeleted = { onCopy: [copied(100)] };
const awaiting = { ...undeleted, onSource: under(confirm), source: terminating, copy: held(), reported: { held: 1 } };
const stray = { ...undeleted, onSource: [...under({}), abandoned(1200)], copy: object(), reported: { stray: 1 } };

function findingsIn(dossiers, { reported = {}, pauses = [], outages = [], renewals = [] } = {}) {
  const evidence = { dossiers, reported: { held: 0, stray: 0, retained: 0, ...reported }, pauses, outages, renewals };
  return judge(evidence).findings.map(({ check, detail }) => `${check}: ${detail}`);
}
const findingsOf = (doctored) => findingsIn([{ ...ordinary, ...doctored }], doctored);
const confirming = (...between) => ({ onSource: under(confirm), onCopy: [copied(100), ...between, removed(1200)] });

describe('the fault checker', () => {
  test.each(
    Object.entries({
      'an ordinary deletion': {},
      'the annotated propagation': {
        onSource: under(propagation('orphan')),
        onCopy: [copied(100), removed(1200, { propagationPolicy: 'Orphan' })],
      },
      'an approved deletion': confirming(holding(1120), approved(1150)),
      'the approval of a hold whose line a killed server lost': { ...confirming(approved(1150)), outages: [1120] },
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
      "a namesake of that source which came between the sender's read and its DELETE": {
        onSource: [...followedLate(finalized(1002), missed(1100)), deleted(1300, { final: true })],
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
    ['a namesake, without a read', /^wrong DELETE.*was live/, { onSource: followedLate(finalized(1002)) }],
    ['a namesake of a source that had no finalizer', /^wrong DELETE.*was live/, { onSource: followedLate(missed(1100)) }],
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
    ['an approval from before the deletion', /^lost protection.*approved/, confirming(holding(400), approved(500))],
    ['an approval with another id', /^lost protection.*approved/, confirming(holding(1120), approved(1150, 'other'))],
    ['an approval of another propagation', /^lost protection.*approved/, confirming(holding(1120, { propagation: 'orphan' }), approved(1150))],
    ["an approval of an earlier copy's hold", /^lost protection.*approved/, confirming(holding(1120), copied(1130), approved(1150))],
    ['the DELETE of a retained copy', /^lost protection.*was retained/, { onCopy: [copied(100), retained(500), removed(1200)] }],
    ['a protected copy that went unaudited', /^lost protection.*no copy is retained/, { ...undeleted, onSource: under(never) }],
    ['a held copy that went unaudited', /^lost protection.*nobody approved/, { ...undeleted, onSource: under(confirm) }],
    ['a source without its finalizer', /^lost protection.*no finalizer/, { ...undeleted, onSource: [created(0)], source: object(), copy: object() }],
    ['an unreported stray', /^leftover copy.*1 copies are stray.*report 0/, { ...stray, reported: {} }],
    ['a release before the DELETE', /^leftover copy.*released before/, { ...stray, onSource: ordinary.onSource }],
    ['a copy retained unasked', /^leftover copy.*no source asked/, { ...undeleted, copy: object({ labels: retainedLabels }), reported: { retained: 1 } }],
    ['a source that is never released', /^stuck finalizer.*source/, { onSource: under({}), source: terminating }],
    ['a hold that outlasts its approval', /^stuck finalizer/, { ...awaiting, copy: held({ [markKeys.approved]: 'id' }) }],
    ['a hold without a cause', /^stuck finalizer/, { ...awaiting, onSource: under({}) }],
    ['a live source without a copy', /^out of sync/, { onSource: [created(0)], onCopy: [], source: live }],
  ])('rejects %s', (_, finding, doctored) => expect(findingsOf(doctored)).toEqual([expect.stringMatching(finding)]));
});

describe("the fault checker's budget", () => {
  /** That many ordinary deletions under the budget, whose DELETEs come at 1200. */
  const deletions = (count) =>
    Array.from({ length: count }, (_, index) => ({ ...ordinary, key: `tenant-15/db${index}` }));
  const approvedPast = (hold) => ({
    ...ordinary,
    key: 'tenant-15/past',
    onCopy: [copied(100), holding(1120, hold), approved(1150), removed(1200)],
  });
  const past = approvedPast({ budget: true });
  const { max } = BUDGET;

  test.each([
    ['as many DELETEs as it allows', deletions(max), {}],
    ['one more, approved', [...deletions(max), past], {}],
    ['as many again after an approval and a renewal', [...deletions(2 * max), past], { renewals: [1160] }],
  ])('accepts %s', (_, dossiers, more) => expect(findingsIn(dossiers, more)).toEqual([]));

  test.each([
    ['one DELETE too many', deletions(max + 1), {}],
    ['an approval that was not of the budget', [...deletions(max), approvedPast({})], {}],
    ['a renewal without an approval', deletions(max + 1), { renewals: [1160] }],
    ['two renewals on one approval', [...deletions(2 * max + 1), past], { renewals: [1160, 1170] }],
    ['a renewal that came only afterwards', [...deletions(max + 1), past], { renewals: [1300] }],
  ])('rejects %s', (_, dossiers, more) =>
    expect(findingsIn(dossiers, more)).toEqual([expect.stringMatching(/^budget exceeded/)]),
  );
});

describe("the fault checker's related objects", () => {
  const content = { ...data, password: 'password-0' };
  const changed = { ...content, revision: '1', password: 'password-1' };
  const written = (at, value = content, set = 'primaries', code = 201) =>
    request(EXECUTOR, 'patch', at, { data: value, metadata: { labels: { [markKeys.setLabel]: set } } }, { code });
  const connected = request('admin', 'patch', 200, { status: { connection: 'connection-0' } });
  const gone = (at) => removed(at, {}, { final: true });

  /** A primary is deleted at 10 s. Its copy terminates until 15 s; then its Secrets go, and it is released. */
  const made = [written(100), connected];
  const primary = {
    onSource: [created(0, {}, content), deleted(10_000), released(17_000)],
    onCopy: [...made, removed(10_100), abandoned(15_000)],
  };
  const passwordGoes = (at) => ({ password: { onCopy: [gone(at)] } });
  const connectionGoes = (at) => ({ connection: { onSource: [gone(at)] } });
  const moving = { namespace: 'tenant-moving' };
  const secret = { metadata: { finalizers: [finalizerOf(AGENT)] }, data: { revision: 'MA==' } };
  const atRest = {
    primary: {
      onSource: [created(0, {}, content)],
      onCopy: made,
      source: { ...live, data: content },
      copy: { ...object({}, content), status: connected.body.status },
    },
    password: { source: secret, copy: secret, onCopy: [] },
    connection: { source: secret, copy: secret, onSource: [] },
  };
  const reReferenced = {
    onSource: primary.onSource.toSpliced(1, 0, request('admin', 'patch', 4000, { data: changed })),
    onCopy: primary.onCopy.toSpliced(2, 0, written(6000, changed, 'primaries', 200)),
  };
  const uncopied = { onSource: [created(0, {}, content), deleted(10_000, { final: true })], onCopy: [] };

  function findingsAmong({ namespace = 'tenant-east', ...doctored }) {
    const parts = { primary, ...passwordGoes(16_000), ...connectionGoes(16_000) };
    const dossiers = Object.entries(parts).map(([role, part]) => ({
      key: `${namespace}/${role}-0`,
      onSource: [],
      onCopy: [],
      ...part,
      ...doctored[role],
    }));
    return findingsIn(dossiers, doctored);
  }

  // biome-ignore format: a table
  test.each(Object.entries({
    'Secrets that go after their primary': {},
    'a primary at rest with its Secrets': atRest,
    'a password that goes once the copy refers to another': { primary: reReferenced, ...passwordGoes(6100) },
    'a primary that came within the window': passwordGoes(1900),
    'that window, widened by a pause of the sender': { ...passwordGoes(5000), pauses: [{ replica: EXECUTOR, from: 1000, until: 4900 }] },
    'a reference that the set without related wrote': { ...moving, primary: { onCopy: primary.onCopy.with(0, written(100, content, 'second')) }, ...passwordGoes(5000) },
    'a DELETE whose line a killed server lost': { primary: { onCopy: made }, outages: [10_100] },
  }))('accepts %s', (_, doctored) => expect(findingsAmong(doctored)).toEqual([]));

  // biome-ignore format: a table
  test.each([
    ['the password of a live copy', /^deleted in use.*the copy of/, passwordGoes(5000)],
    ['the password of a terminating copy', /^deleted in use.*the copy of/, passwordGoes(14_000)],
    ['the password of a copy that has moved to another set', /^deleted in use.*the copy of/, { ...moving, ...passwordGoes(5000) }],
    ['the password of a copy that is not updated yet', /^deleted in use.*the copy of/, { primary: reReferenced, ...passwordGoes(5000) }],
    ['the password of a source that has no copy yet', /^deleted in use.*the source/, { primary: uncopied, ...passwordGoes(5000) }],
    ['a password in use, after an outage that hid nothing', /^deleted in use/, { ...moving, ...passwordGoes(5000), outages: [3000] }],
    ['the connection of a terminating copy', /^deleted in use.*withdrew/, connectionGoes(14_000)],
    ["the DELETE of an operator's original", /^wrong DELETE.*original/, { connection: { onCopy: [gone(16_000)] } }],
    ['a release while the copy terminates', /^early release/, { primary: { onSource: primary.onSource.with(2, released(14_000)) } }],
    ['a re-create that no author caused', /^wrong DELETE.*was live/, { ...atRest, primary: { ...atRest.primary, onSource: [created(0, recreate, content)], onCopy: [...made, gone(5000), written(5100)] } }],
    ['a password that outlasts its primaries', /^leftover copy/, { password: atRest.password }],
    ['a connection that outlasts its primary', /^leftover copy/, { connection: atRest.connection }],
    ['a password that is behind', /^out of sync.*behind/, { ...atRest, password: { ...atRest.password, copy: object() } }],
    ['a connection that is not sent back', /^out of sync.*missing/, { ...atRest, connection: { copy: secret, onSource: [] } }],
    ['a password that keeps its finalizer', /^stuck finalizer/, { password: { source: secret } }],
  ])('rejects %s', (_, finding, doctored) => expect(findingsAmong(doctored)).toEqual([expect.stringMatching(finding)]));
});

describe("the fault checker's grace period", () => {
  const due = 1000 + GRACE_MS;
  const onSource = [created(0, propagation('orphan')), deleted(1000), released(1300)];
  const orphaned = (at) => removed(at, { propagationPolicy: 'Orphan' });
  const goes = (...times) => ({ onCopy: [copied(100), ...times.map(orphaned)] });
  const missed = (at) => ({ ...read(at), code: 404 });
  /** The source returns, and is deleted for good much later. */
  const returning = (at, ...before) => ({
    onSource: [...onSource, ...before, created(at, propagation('orphan'), second), deleted(20_000), released(20_300)],
  });
  const findingsUnderGrace = (doctored) => findingsOf({ key: 'tenant-grace-0/stack-config', onSource, ...doctored });

  // biome-ignore format: a table
  test.each(Object.entries({
    'a copy that goes at its time': goes(due),
    'a source that returned just after the sender had missed it': { ...returning(due + 20, missed(due)), ...goes(due + 50) },
    'a copy that goes after the grace period of the source that returned': { ...returning(2000), ...goes(20_000 + GRACE_MS) },
  }))('accepts %s', (_, doctored) => expect(findingsUnderGrace(doctored)).toEqual([]));

  // biome-ignore format: a table
  test.each([
    ['a copy that goes early', /^early DELETE/, goes(due - 1)],
    ['one that goes without being scheduled', /^early DELETE/, goes(1200)],
    ["one that goes at an earlier source's time", /^early DELETE/, { ...returning(2000), ...goes(21_000) }],
    ['one that goes twice', /^wrong DELETE.*terminating already/, goes(due, due + 100)],
    ['another propagation than the source had', /^wrong propagation/, { onCopy: [copied(100), removed(due)] }],
    ['one that goes after its source has returned', /^wrong DELETE.*was live/, { ...returning(2000), ...goes(due) }],
    ['that, on a read that is too old', /^wrong DELETE.*was live/, { ...returning(due + 20, missed(due)), ...goes(due + 2100) }],
    ['one whose source vanished', /^wrong DELETE.*vanished/, { onSource: onSource.with(2, abandoned(1300)), ...goes(due) }],
    ['one that never goes', /^leftover copy/, { ...goes(), copy: object() }],
  ])('rejects %s', (_, finding, doctored) => expect(findingsUnderGrace(doctored)).toEqual([expect.stringMatching(finding)]));
});

describe("the fault checker's order", () => {
  const life = (copyGoes, sourceGoes = 5000, copyComes = 100) => ({
    onSource: [created(0), deleted(sourceGoes), released(copyGoes + 50)],
    onCopy: [copied(copyComes), removed(copyGoes)],
  });
  const inOrder = { job: life(7000), client: life(7100), app: life(7200), config: life(7300) };
  const findingsOfStack = ({ outages, ...doctored }) =>
    findingsIn(
      Object.entries({ ...inOrder, ...doctored }).map(([name, it]) => ({
        key: `tenant-ordered-0/stack-${name}`,
        ...it,
      })),
      { outages },
    );

  // biome-ignore format: a table
  test.each(Object.entries({
    'a stack that goes in order': {},
    'a later kind whose source was deleted after the burst': { app: life(9000, 6000) },
    'a dependent whose copy came within the window': { job: life(7150, 5000, 6000) },
    'a DELETE whose line a killed server lost': { job: { ...inOrder.job, onCopy: [copied(100)] }, outages: [7000] },
  }))('accepts %s', (_, doctored) => expect(findingsOfStack(doctored)).toEqual([]));

  // biome-ignore format: a table
  test.each([
    ['a dependency before its dependent', /stack-job, which depends/, { job: life(7150) }],
    ['a dependency before its live dependent', /stack-job, which depends/, { job: life(9000, 8000) }],
    ['a lower wave first', /stack-client, which has a later/, { client: life(7250) }],
    ['configuration before a custom resource', /stack-app, which has a later/, { app: life(7400) }],
    ['that, where the burst named the configuration first', /stack-app/, { app: life(7400, 5400) }],
    ['that, after an outage that hid nothing', /stack-app/, { app: life(7400), outages: [50] }],
  ])('rejects %s', (_, finding, doctored) =>
    expect(findingsOfStack(doctored)).toEqual([expect.stringMatching(new RegExp(`^out of order.*${finding.source}`))]));
});
