import { type Copy, type Facts, formatObject, formatPlace, type Source } from '@kascade/api';
import { isWrittenFrom } from '@kascade/rules';

const when = (condition: unknown, text: string): string[] => (condition ? [text] : []);

function sourceState({ source, hidden, kindTerminating, return: sentBack }: Facts): string {
  if (!source) return hidden ? 'the source cannot be seen' : sentBack ? 'nothing is sent back yet' : 'no source';
  const state = source.deletedAt ? `deleted at ${source.deletedAt}` : 'live';
  return `source ${state}${kindTerminating ? ', with its CRD' : ''} (uid ${source.uid.slice(0, 8)})`;
}

function copyState(copy: Copy, source: Source | undefined): string {
  const states = [
    ...when(copy.deletedAt, `terminating, waits for ${copy.finalizers?.join(', ') || 'the server'}`),
    ...when(copy.marks.state, `${copy.marks.state}${copy.marks.schedule ? ` for ${copy.marks.schedule.at}` : ''}`),
    ...when(copy.retainedFrom, 'retained by an operator'),
    ...when(source && !source.deletedAt && !isWrittenFrom(source, copy), 'behind its source'),
    ...when(copy.drifted, 'changed from outside'),
    ...when(copy.hold, copy.approved === copy.hold?.id ? 'held and approved' : 'held'),
  ];
  return `copy ${formatPlace(copy.place)} ${states.join(', ') || 'present'} (uid ${copy.uid.slice(0, 8)})`;
}

const orderWords: Record<string, string> = { 'depends-on': 'depends on', 'needed-by': 'needed by', behind: 'behind' };

/** What the watcher saw, in words. */
export function describeFacts(facts: Facts): string {
  const { source, copy, occupant, users, copyLost, return: sentBack } = facts;
  const owner = occupant?.link ? `, a copy of the agent ${occupant.link.agent}` : '';
  return [
    sourceState(facts),
    ...(copy ? [copyState(copy, source)] : when(!sentBack, copyLost ? 'the copy was deleted from outside' : 'no copy')),
    ...(occupant ? [`${formatPlace(occupant.place)} is in its place${owner}`] : []),
    ...(sentBack?.offer ? [`${formatPlace(sentBack.offer.place)} is offered by the service cluster`] : []),
    ...when(sentBack && !sentBack.inUse, 'no primary uses it'),
    ...when(users, `primaries: ${users?.live} live, ${users?.leaving} leaving, ${users?.kept} kept`),
    ...when(users?.scheduled, `${users?.scheduled} scheduled primaries`),
    ...(facts.edges ?? []).flatMap(({ type, object }) =>
      type in orderWords ? `${orderWords[type]} ${formatObject(object)}` : [],
    ),
    ...when(facts.awaitsRelated, 'related objects remain'),
    ...when(facts.budgetExhausted, 'the deletion budget is spent'),
  ].join('; ');
}
