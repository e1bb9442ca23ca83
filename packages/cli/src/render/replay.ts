import type { Difference, ReplayReport } from '@kascade/operations/journal';
import { colour, table } from '../output.ts';
import { counted, nameOf, oneLine } from '../wording.ts';
import { warningLines } from './layout.ts';

interface Findings<Finding> {
  count: number;
  listed: Finding[];
}

const MAX_FIELDS = 6;

const rest = ({ count, listed }: Findings<unknown>) =>
  count > listed.length ? [`and ${count - listed.length} more: raise --limit to see them`] : [];

const section = <Finding>(title: string, findings: Findings<Finding>, draw: (finding: Finding) => string) =>
  findings.count > 0 ? [colour.bold(title), ...findings.listed.map(draw), ...rest(findings), ''] : [];

function drawDifference(difference: Difference): string {
  const { where, at, recorded, replayed, fields = [] } = difference;
  const show = (value: unknown) => JSON.stringify(value) ?? 'nothing';
  const details = [
    ...(recorded === replayed ? [] : [`recorded "${recorded}", now "${replayed}"`]),
    ...fields.slice(0, MAX_FIELDS).map((it) => `${it.path}: recorded ${show(it.recorded)}, now ${show(it.replayed)}`),
  ];
  return [`  ${where}: ${nameOf(difference)} at ${at}`, ...details.map((it) => `    ${oneLine(it)}`)].join('\n');
}

function drawWhatIf({ set, decisions, summary, changes }: NonNullable<ReplayReport['whatIf']>): string[] {
  const title = `Under this version of the set ${oneLine(set)} (${counted(decisions, 'Decision')})`;
  if (changes.count === 0) return [`${title}, nothing would have gone otherwise.`];
  const rows = changes.listed.map((it) => [nameOf(it), ...[it.recorded, it.replayed, it.reason].map(oneLine)]);
  return [
    `${title}:`,
    ...summary.map(({ text }) => `  ${colour.bold(text)}`),
    '',
    table(['OBJECT', 'WAS', 'WOULD BE', 'BECAUSE'], rows),
    ...rest(changes),
  ];
}

export function drawReplay({
  events,
  decisions,
  undecided,
  differences,
  tampering,
  damage,
  whatIf,
}: ReplayReport): string {
  const problem = (it: { where: string; problem: string }) => `  ${it.where}: ${oneLine(it.problem)}`;
  const verdicts = [
    differences.count > 0 ? counted(differences.count, 'difference') : 'no difference',
    ...(tampering.count > 0 ? [`${counted(tampering.count, 'sign')} of tampering`] : []),
    ...(damage.count > 0 ? [`damage in ${counted(damage.count, 'place')}`] : []),
  ];
  return [
    ...section('Damage', damage, problem),
    ...section('Tampering', tampering, problem),
    ...section('Decisions that differ from the record', differences, drawDifference),
    `Replayed ${counted(decisions, 'Decision')} from ${counted(events, 'event')} as recorded: ${verdicts.join(', ')}.`,
    ...(undecided > 0 ? [`${counted(undecided, 'Observation')} had no Decision to compare with.`] : []),
    ...(whatIf ? ['', ...drawWhatIf(whatIf), ...whatIf.warnings.map((it) => warningLines([it]))] : []),
  ].join('\n');
}
