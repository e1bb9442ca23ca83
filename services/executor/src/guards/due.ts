import { servedTypeOf } from '@kascade/inventory';
import { type Execution, StepError } from '../execution.ts';

/**
 * A scheduled copy never goes early, by this machine's clock either. Where its source is not shown, it goes only while
 * none can have come back: the workspace is still not bound, or the kind still not served.
 */
export async function assertDue({ facts, source, shared }: Execution): Promise<void> {
  const { object, copy, hidden, visibility } = facts;
  const schedule = copy?.marks.schedule;
  if (!schedule) return;
  if (Date.now() < Date.parse(schedule.at)) throw new StepError('NotDue', { at: schedule.at });
  if (!hidden) return;
  const mayBeBack =
    visibility === 'unbound' ? await shared.isBound(object.workspace) : await servedTypeOf(source, object);
  if (mayBeBack) throw new StepError('SourceMayBeBack');
}
