import { kindKey } from '@kascade/api';
import type { Dependent, Effect, Explanation } from '@kascade/operations';
import { formatOrigin, NAMESPACE } from '@kascade/rules';
import { colour, table } from '../output.ts';
import { formatCopy, nameOf } from '../wording.ts';
import { argumentsOf, commandLine } from './hints.ts';
import { line, paragraphs, section, shortName, timeLeft, warningLines } from './layout.ts';

const fate = (goes: boolean) => (goes ? colour.red('goes') : colour.green('stays'));

const waitingFates: Partial<Record<Effect, string>> = {
  hold: colour.yellow('held'),
  schedule: colour.yellow('scheduled'),
};

function treeRows(dependents: Dependent[], namespace: string | undefined, indent = ''): string[][] {
  return dependents.flatMap((dependent, index) => {
    const last = index === dependents.length - 1;
    const elsewhere =
      !dependent.namespace || dependent.namespace === namespace ? '' : ` in ${line(dependent.namespace)}`;
    const finalizers =
      dependent.goes && dependent.finalizers.length > 0 && `finalizers: ${dependent.finalizers.join(', ')}`;
    return [
      [
        `${indent}${last ? '└─' : '├─'} ${shortName(dependent)}${elsewhere}`,
        fate(dependent.goes),
        line(dependent.because || finalizers || ''),
      ],
      ...treeRows(dependent.dependents, namespace, `${indent}${last ? '   ' : '│  '}`),
    ];
  });
}

function verdict({ copy, onDelete, object }: Explanation): string {
  const { effect, propagation, effectivePropagation } = onDelete;
  if (effect === 'withdraw') return 'It is removed from the source side.';
  if (!copy) return 'No copy is touched.';
  if (copy.terminating) return 'The copy is being deleted already.';
  const how =
    propagation === 'auto'
      ? `no propagation policy, which for this ${object.kind} means ${effectivePropagation}`
      : `${propagation} propagation`;
  if (effect === 'delete') return `The copy is ${colour.red('deleted')}, with ${how}.`;
  const when = onDelete.goesAt
    ? `at ${onDelete.goesAt}, in ${timeLeft(onDelete.goesAt)}`
    : 'after the copies that need it';
  if (effect === 'schedule')
    return `The copy is ${colour.yellow('scheduled')}, and runs on. It is deleted ${when}, with ${how}.`;
  if (effect === 'hold') return `The copy is ${colour.yellow('held')}. Once approved it is deleted, with ${how}.`;
  const kept = { retain: ', retained, and the source is released', stray: ', as a stray' };
  return `The copy ${colour.green('stays')}${effect === 'retain' || effect === 'stray' ? kept[effect] : ''}.`;
}

export function renderExplanation(it: Explanation): string {
  const { object, copy, now, related } = it;
  const summary = [
    colour.bold(nameOf(it)),
    `  Set:     ${it.set && it.standing !== 'unmanaged' ? line(it.set) : 'none selects it'}`,
    `  Source:  ${it.source}`,
    `  Copy:    ${copy ? line(formatCopy(copy)) : 'none'} (${it.standing})`,
    ...(it.source === 'present' && it.standing !== 'synced' ? [`  Now:     ${line(now.reason)}`] : []),
  ];
  const settings = table(
    ['SETTING', 'VALUE', 'FROM'],
    Object.entries(it.settings).flatMap(([name, setting]) =>
      setting ? [[name, line(setting.value), formatOrigin(setting)]] : [],
    ),
  );
  const inside = kindKey(object) === NAMESPACE ? copy?.name : copy?.namespace;
  const tree =
    copy &&
    table(
      ['COPY AND DEPENDENTS', 'FATE', ''],
      [
        [shortName({ ...object, ...copy }), fate(copy.goes), ''],
        ...treeRows([...it.contents, ...it.dependents], inside),
      ],
    );
  const relatedTable =
    related.length > 0 &&
    table(
      ['RELATED', 'ORIGIN', 'ITS COPY', 'WHY'],
      related.map((row) => [
        shortName(row.object),
        row.origin,
        waitingFates[row.effect] ?? fate(row.goes),
        line(row.reason),
      ]),
    );
  const named = (verb: string) => commandLine(verb, ...argumentsOf(it));
  const answers: Record<string, string> = {
    held: `Answer the hold with ${named('approve')}, or with kascade retain.`,
    scheduled: `Undo the deletion with ${named('restore')}, or answer with kascade retain or kascade purge.`,
  };
  return paragraphs(
    summary.join('\n'),
    settings,
    section(
      it.source === 'present' ? 'If the source were deleted now' : 'What happens now',
      `${verdict(it)}\nWhy: ${line(it.onDelete.reason)}`,
      answers[it.standing],
    ),
    tree,
    relatedTable,
    warningLines([...it.warnings, ...it.unlisted.map((problem) => `the tree may lack dependents: ${problem}`)]),
  );
}
