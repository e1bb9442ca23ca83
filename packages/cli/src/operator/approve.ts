import { createInterface } from 'node:readline';
import { formatObject, markKeys } from '@kascade/api';
import { connectSides, describeServiceObject, type Sides } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { assess } from '@kascade/rules';
import type { ObjectFlags } from '../object-flags.ts';
import { resolveObject } from '../object-name.ts';
import { progress } from '../output.ts';
import { counted } from '../wording.ts';
import { amend } from './amend.ts';
import { type Held, holdOf, holdTable } from './holds.ts';
import { inParallel } from './in-parallel.ts';
import { line, objectTable, paragraphs } from './layout.ts';
import { type OperatorFlags, requireSet, survey, surveyObject, viewsOf } from './survey.ts';

export type ApproveFlags = OperatorFlags & ObjectFlags & { set?: string; all?: boolean; yes?: boolean };

interface ApprovalReport {
  consent: 'given' | 'refused' | 'not-asked';
  holds: (Held & { problem?: string })[];
}

async function findHolds(name: string | undefined, flags: ApproveFlags, sides: Sides): Promise<Held[]> {
  const { set } = flags;
  if (name === undefined) {
    return survey(flags, sides, { concerns: (it) => it.name === set }, (inventory) => {
      requireSet(inventory, set ?? '');
      return viewsOf(inventory).flatMap((view) => (view.set?.name === set && holdOf(view)) || []);
    });
  }
  const object = await resolveObject(name, flags, sides);
  return surveyObject(flags, sides, object, (view) => {
    const held = holdOf(view);
    if (held) return [held];
    throw new Error(`${formatObject(object)} is not held: it is ${assess(view.facts, view.configuration).standing}`);
  });
}

/** The end of input, and Ctrl-C, are a no. */
function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(false));
    terminal.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}

/** Approves this hold on this object, and neither another hold nor another object of that name. */
async function approveHold(service: Client, agent: string, held: Held): Promise<ApprovalReport['holds'][number]> {
  const { object, target, id } = held;
  try {
    const approved = await amend(service, { ...object, ...target }, (found) => {
      const { copy, occupant } = describeServiceObject(agent, object, found);
      const same = found.metadata.uid === target.uid && (copy ?? occupant)?.hold?.id === id;
      return same ? { annotations: { [markKeys.approved]: id } } : undefined;
    });
    return { ...held, approved, problem: approved ? undefined : 'the hold has ended or changed since it was shown' };
  } catch (error) {
    return { ...held, problem: (error as Error).message };
  }
}

/** Shows what is held, asks, and approves only what it showed. */
export async function approve(name: string | undefined, flags: ApproveFlags): Promise<ApprovalReport> {
  const sides = connectSides(flags);
  const holds = await findHolds(name, flags, sides);
  if (holds.length === 0) return { consent: 'not-asked', holds };

  const asking = !flags.yes && process.stdin.isTTY;
  // The question is on stderr, and must not come without what it is about.
  if (flags.output === 'table') console.log(`${holdTable(holds)}\n`);
  if (asking && (flags.output === 'json' || !process.stdout.isTTY)) console.error(`${holdTable(holds)}\n`);
  if (!flags.yes && !asking) return { consent: 'not-asked', holds };
  const deleting = holds.filter(({ propagation }) => propagation).length;
  const stake = deleting > 0 ? ` This deletes ${counted(deleting, 'copy', 'copies')}.` : '';
  if (asking && !(await confirm(`Approve ${counted(holds.length, 'hold')}?${stake}`)))
    return { consent: 'refused', holds };

  const results: ApprovalReport['holds'] = [...holds];
  const meter = progress();
  await inParallel(holds.entries(), async ([index, held]) => {
    meter.update(`approving ${index + 1} of ${holds.length}`);
    results[index] = await approveHold(sides.service, flags.agent, held);
  });
  meter.done();
  return { consent: 'given', holds: results };
}

export const isAllApproved = ({ consent, holds }: ApprovalReport): boolean =>
  holds.every(({ problem }) => consent === 'given' && !problem);

export function renderApproval({ consent, holds }: ApprovalReport): string {
  if (holds.length === 0) return 'Nothing is held.';
  if (consent === 'refused') return 'Nothing was approved.';
  if (consent === 'not-asked') return 'Nothing was approved: there is no terminal to ask on. Pass --yes to approve.';
  const missed = holds.filter(({ problem }) => problem);
  return paragraphs(
    objectTable(missed, ['NOT APPROVED'], ({ problem = '' }) => [line(problem)]),
    `Approved ${holds.length - missed.length} of ${counted(holds.length, 'hold')}.`,
  );
}
