import { addressOf, formatObject, markKeys } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
import { describeServiceObject } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import type { Connection } from '../connection.ts';
import { type Held, holdOf } from '../reports/holds.ts';
import { type Target, viewsIn } from '../target.ts';
import { amend } from './amend.ts';
import { type Attempted, eachShown } from './each-shown.ts';

/** The holds that an approval would answer. */
export function previewApprove(snapshot: Snapshot, target: Target): Held[] {
  return viewsIn(snapshot, target).flatMap((view) => {
    const held = holdOf(view);
    if (held || 'set' in target) return held ?? [];
    const { status: standing } = assess(view.facts, view.configuration);
    throw new Error(`${formatObject(view.facts.object)} is not held: it is ${standing}`);
  });
}

/** Approves this hold on this object, and neither another hold nor another object of that name. */
async function approveHold({ service, agent }: Connection, held: Held): Promise<Held> {
  const { object, target, id } = held;
  const approved = await amend(service, addressOf(object, target), (found) => {
    const { copy, occupant } = describeServiceObject(agent, object, found, { as: target.as });
    const same = found.metadata.uid === target.uid && (copy ?? occupant)?.hold?.id === id;
    return same ? { annotations: { [markKeys.approved]: id } } : undefined;
  });
  if (!approved) throw new Error('the hold has ended or changed since it was shown');
  return { ...held, approved };
}

export const approve = (connection: Connection, shown: Held[]): Promise<Attempted<Held>[]> =>
  eachShown(connection, 'approving', shown, (held) => approveHold(connection, held));
