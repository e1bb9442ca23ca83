import { markKeys } from '@kascade/api';
import { asPatch, holdEntries, joinEntries } from '@kascade/inventory';
import { isContainer, isTerminating, nameOf, type Stored } from '../world/kinds.ts';
import { annotationOf, isCopy, labelOf, type World } from '../world/world.ts';
import type { Act } from './scenario.ts';

const OPERATOR_FINALIZER = 'example.com/cleanup';

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }: Stored) => [{ apiVersion, kind, name, uid }];
const liveCopies = (world: World) => world.copies().filter((it) => !isTerminating(it));
const holdIdOf = (copy: Stored): string | undefined => JSON.parse(annotationOf(copy, markKeys.hold) ?? '{}').id;

export const unansweredHolds = (world: World): Stored[] =>
  liveCopies(world).filter((it) => holdIdOf(it) && holdIdOf(it) !== annotationOf(it, markKeys.approved));

function approveEach(world: World, held: Stored[]): string | undefined {
  for (const copy of held)
    world.service.patch(copy, { metadata: { annotations: { [markKeys.approved]: holdIdOf(copy) } } });
  return held.length > 0 ? `approve ${held.map(nameOf).join(', ')}` : undefined;
}

export const approveAll: Act = ({ world }) => approveEach(world, unansweredHolds(world));
export const approve: Act = ({ world }) => {
  const held = world.random.any(unansweredHolds(world));
  return held && approveEach(world, [held]);
};

export const retain: Act = ({ world }) => {
  const atRisk = liveCopies(world).filter((it) => holdIdOf(it) || labelOf(it, markKeys.stateLabel) === 'scheduled');
  const copy = world.random.any(atRisk);
  if (!copy) return undefined;
  const entries = joinEntries(holdEntries(), {
    labels: { [markKeys.stateLabel]: 'retained' },
    annotations: { [markKeys.retainedFrom]: world.source.at(copy)?.metadata.uid, [markKeys.schedule]: undefined },
  });
  return `retain ${nameOf(world.service.patch(copy, { metadata: asPatch(entries) }))}`;
};

export const purge: Act = ({ world }) => {
  const copy = world.random.any(liveCopies(world).filter((it) => labelOf(it, markKeys.stateLabel) === 'scheduled'));
  if (!copy) return undefined;
  const schedule = { ...JSON.parse(annotationOf(copy, markKeys.schedule) ?? ''), at: new Date().toISOString() };
  return `purge ${nameOf(world.service.patch(copy, { metadata: { annotations: { [markKeys.schedule]: JSON.stringify(schedule) } } }))}`;
};

function isWatched(world: World, copy: Stored): boolean {
  const set = world.setOf(copy);
  const named = set?.spec.resources.flatMap((resource) => [resource, ...(resource.related ?? [])]) ?? [];
  return !isTerminating(set) && named.some(({ kind }) => kind === copy.kind);
}

/** A controller on the service cluster makes a Database's copy the owner of another copy, of a kind that its set names. */
export const giveOwner: Act = ({ world }) => {
  const owner = world.random.any(liveCopies(world).filter(({ kind }) => kind === 'Database'));
  const beside = liveCopies(world).filter(
    (it) => it.kind !== 'Database' && it.metadata.namespace === owner?.metadata.namespace,
  );
  const dependent = world.random.any(beside.filter((it) => !isContainer(it) && isWatched(world, it)));
  if (!owner || !dependent) return undefined;
  world.service.patch(dependent, { metadata: { ownerReferences: ownedBy(owner) } });
  return `let the copy of ${nameOf(owner)} own that of ${nameOf(dependent)}`;
};

export const loseCopy: Act = ({ world }) => {
  const copy = world.random.any(liveCopies(world).filter((it) => !isContainer(it)));
  if (copy) world.service.delete(copy);
  return copy && `delete the copy of ${nameOf(copy)} from outside`;
};

/** The Databases' operator. It makes a connection Secret for each copy that asks for one, and is slow to let that copy go. */
export function runOperator({ service, clock, random }: World): void {
  const reconcile = (seen: Stored) => {
    const copy = service.at(seen);
    if (copy?.metadata.uid !== seen.metadata.uid) return;
    if (isTerminating(copy)) service.patch(copy, { metadata: { finalizers: [] } });
    else if (copy.spec?.connection) {
      service.patch(copy, { metadata: { finalizers: [OPERATOR_FINALIZER] } });
      const metadata = {
        namespace: copy.metadata.namespace,
        name: copy.spec.connection,
        ownerReferences: ownedBy(copy),
      };
      service.create('Secret', metadata, { spec: { value: 0 } });
    }
  };
  service.listeners.add(({ after }) => {
    if (after?.kind !== 'Database' || !isCopy(after)) return;
    if (isTerminating(after) || after.spec?.connection)
      clock.after(isTerminating(after) ? random.pick(20, 4000) : 20, () => reconcile(after));
  });
}
