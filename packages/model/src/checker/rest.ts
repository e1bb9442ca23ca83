import { formatObject, markKeys } from '@kascade/api';
import type { Report } from '../agent/watcher.ts';
import { FINALIZER, isContainer, isTerminating, nameOf, type Stored } from '../world/kinds.ts';
import { annotationOf, labelOf, type World } from '../world/world.ts';
import type { Checker } from './checker.ts';
import { hasContentOf } from './permission.ts';
import { scheduleOf, selectingSets, stateOf } from './terms.ts';

/** Each of these makes `kascade status --check` fail. */
const needsPerson = ({ status, problem }: Report) => status === 'held' || problem !== undefined;

/** Once nothing moves any more, whatever is not as it should be must be told of, or wait for a neighbour that is. */
export function checkRest(world: World, checker: Checker, reports: Report[]): void {
  const told = new Map(reports.map((report) => [formatObject(report.object), report]));
  // A kind that is not served in the set's version shows in the set's Ready condition.
  const alarms = reports.filter(
    (it) => needsPerson(it) || it.code === 'version-unserved' || it.code === 'kind-missing',
  );
  const isExcused = (object: Stored) => {
    const report = told.get(nameOf(object));
    if (report && alarms.includes(report)) return true;
    const mayWaitFor = ({ object: { namespace } }: Report) =>
      !namespace || isContainer(object) || namespace === object.metadata.namespace;
    return report !== undefined && (report.waiting || report.code === 'awaits-related') && alarms.some(mayWaitFor);
  };
  const expect = (check: string, object: Stored, problem: string | false | undefined) => {
    if (problem && !isExcused(object))
      checker.report(check, nameOf(object), `${problem} (${told.get(nameOf(object))?.code ?? 'unseen'})`);
  };

  for (const source of world.source.all()) {
    if (labelOf(source, markKeys.returnedByLabel)) continue;
    const copy = world.copyOf(source);
    const hasFinalizer = source.metadata.finalizers?.includes(FINALIZER);
    const isAbandoned = checker.abandoned.has(source.metadata.uid) && !told.has(nameOf(source));
    const isStuck = hasFinalizer && (isTerminating(source) || !copy) && !isAbandoned;
    expect('stuck finalizer', source, isStuck && 'it keeps the finalizer');
    const isWanted =
      selectingSets(world, source).length > 0 ||
      (source.kind === 'Secret' && !isTerminating(source) && checker.uses.liveUserOf(source));
    if (!isWanted || stateOf(copy) === 'retained' || world.service.versionsOf(source.kind).length === 0) continue;
    expect('out of sync', source, !(copy && hasContentOf(source, copy)) && 'its copy is missing or behind');
    expect(
      'lost protection',
      source,
      (!hasFinalizer || stateOf(copy)) && 'it has no finalizer, or its copy is marked to go',
    );
  }

  for (const copy of world.copies()) {
    const status = told.get(nameOf(copy))?.status;
    if (
      isTerminating(copy) ||
      (checker.abandoned.has(copy.metadata.uid) && status === undefined) ||
      status === 'retained' ||
      stateOf(copy) === 'retained' ||
      annotationOf(copy, markKeys.hold)
    )
      continue;
    if (scheduleOf(copy)) expect('leftover copy', copy, status !== 'stray' && 'it outlasts its grace period');
    else if (!world.source.at(copy))
      expect('leftover copy', copy, status !== 'stray' && status !== 'hidden' && 'it has no source, and is no stray');
  }

  for (const set of world.sets())
    if (isTerminating(set) && alarms.length === 0) checker.report('stuck finalizer', nameOf(set), 'it never drains');
}
