import { markKeys } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { Guide } from './guide.ts';
import { applyExample, STATEFUL_SET, showFates } from './workload.ts';

async function propagation(guide: Guide): Promise<void> {
  guide.scene('Propagation: what becomes of the pods');
  guide.say(
    'Three Jobs on the source are copied to the service cluster, where each gets a pod. Each is named for the',
    'value of its annotation syncagent.kcp.io/deletion-propagation-policy.',
  );
  const jobs = await applyExample(guide, 'propagation', ['background', 'foreground', 'orphan']);
  await showFates(guide, jobs, Array(3).fill(['present', 'present', 'present']));

  guide.say('A finalizer makes the foreground pod slow to stop. Then all three sources are deleted.');
  const finalize = (finalizers: string[]) =>
    guide.run(
      `kubectl -n propagation patch pod ${jobs[1]?.pod.name} --type merge -p '${JSON.stringify({ metadata: { finalizers } })}'`,
    );
  await finalize(['example.com/slow']);
  await guide.onSource('-n propagation delete jobs --all --wait=false');
  await showFates(guide, jobs, [
    ['gone', 'gone', 'gone'],
    ['terminating', 'terminating', 'terminating'],
    ['gone', 'gone', 'present, no owner'],
  ]);

  guide.say('Under foreground the copy waits for its pod, and the source for its copy. Let the pod stop.');
  await finalize([]);
  await showFates(guide, jobs.slice(1, 2), [['gone', 'gone', 'gone']]);
}

async function rule(guide: Guide): Promise<void> {
  guide.scene('A rule: the operator chooses');
  guide.say(
    "This set says propagation: auto, so Kubernetes chooses, and leaves a Job's pods behind. A rule says",
    'propagation: cascading for the component "scratch".',
  );
  const jobs = await applyExample(guide, 'rules', ['report', 'scratch']);
  await guide.onSource('-n rules delete jobs --all --wait=false');
  await showFates(guide, jobs, [
    ['gone', 'gone', 'present, no owner'],
    ['gone', 'gone', 'gone'],
  ]);
}

async function hold(guide: Guide): Promise<void> {
  guide.scene('A hold: no database goes unasked');
  guide.say('This set says Prune=confirm. A tenant deletes a StatefulSet.');
  const databases = await applyExample(guide, 'hold', ['orders'], STATEFUL_SET);
  await guide.onSource('-n hold delete statefulset orders --wait=false');
  await showFates(guide, databases, [['terminating', 'held', 'present']]);

  guide.say('The copy stays until someone with rights on the service cluster approves.');
  await guide.run('kascade approve statefulset/orders -n hold --yes', { show: true });
  await showFates(guide, databases, [['gone', 'gone', 'gone']]);
}

async function undo(guide: Guide): Promise<void> {
  guide.scene('An undo: deleted by mistake, and had back');
  guide.say('This set says gracePeriod: 24h. A tenant deletes a StatefulSet, which goes at once. Its copy runs on.');
  const databases = await applyExample(guide, 'undo', ['ledger'], STATEFUL_SET);
  const uids = async () => {
    const objects = await Promise.all(
      databases.flatMap(({ target, pod }) => [target, pod].map((it) => guide.service.get(it))),
    );
    return objects.map((it) => it?.metadata.uid);
  };
  const before = await uids();
  await guide.onSource('-n undo delete statefulset ledger');
  await showFates(guide, databases, [['gone', 'scheduled', 'present']]);

  guide.say('One command makes the source again. The copy and its pod are the ones that ran all along.');
  await guide.run('kascade restore statefulset/ledger -n undo --yes', { show: true });
  await showFates(guide, databases, [['present', 'present', 'present']]);
  const sameness = async () => [(await uids()).map((uid, index) => (uid === before[index] ? 'the same' : 'new'))];
  await guide.readBack(["COPY'S UID", "POD'S UID"], sameness, [['the same', 'the same']]);
}

async function immutable(guide: Guide): Promise<void> {
  guide.scene('An immutable change: re-create, but only then');
  guide.say(
    'This set says Force=if-immutable-fields-updated. Two ConfigMaps are copied, and the service cluster seals',
    'one copy. Then both sources change. Kascade deletes only once the replacement has passed a dry run.',
  );
  await guide.run('kubectl apply -f examples/immutable/set.yaml');
  await guide.onSource('apply -f examples/immutable/sources.yaml');
  const copies = () =>
    guide.service.list(
      { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'immutable' },
      { labelSelector: markKeys.setLabel },
    );
  await guide.until('both copies', async () => (await copies()).length === 2);
  const uids = (await copies()).map(({ metadata }) => metadata.uid);

  await guide.run(`kubectl -n immutable patch configmap release -p '{"immutable":true}'`);
  await guide.onSource('apply -f examples/immutable/changed.yaml');
  const rowOf = ({ metadata, data }: KubeObject) => [
    `configmap/${metadata.name}`,
    Object.values(data ?? {}).join(),
    uids.includes(metadata.uid) ? 'the same' : 'new',
  ];
  await guide.readBack(['COPY', 'VERSION', 'UID'], async () => (await copies()).map(rowOf), [
    ['configmap/release', 'v2', 'new'],
    ['configmap/settings', 'v2', 'the same'],
  ]);
}

async function journal(guide: Guide): Promise<void> {
  guide.scene('Afterwards: why was it deleted, and what if?');
  guide.say('The StatefulSet orders is gone from both clusters. The journal still has its story.');
  const story = await guide.run('kascade history statefulset/orders -n hold', { show: true });
  if (!story.includes('Prune=confirm')) throw new Error('the history does not name Prune=confirm');

  guide.say('Every Decision can be made again under another set. Had the first set said Delete=confirm:');
  const whatIf = await guide.run('kascade replay --with examples/propagation/what-if.yaml', { show: true, code: 1 });
  if (!whatIf.includes('3 deletions would have been held')) throw new Error('the what-if does not hold 3 deletions');
}

export const scenes = [propagation, rule, hold, undo, immutable, journal];
