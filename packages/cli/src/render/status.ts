import type { Narrowing, Noted, SetReport, SlowDeletion, StatusReport } from '@kascade/operations';
import { colour, table } from '../output.ts';
import { counted } from '../wording.ts';
import { commandLine, narrowedTo } from './hints.ts';
import { holdTable } from './holds.ts';
import { age, line, objectTable, paragraphs, section, timeLeft, warningLines } from './layout.ts';

/** What was asked for, so that the commands that are suggested reach no further. */
export interface StatusOptions extends Narrowing {
  /** List the retained copies too. */
  retained?: boolean;
  /** List every scheduled copy. */
  scheduled?: boolean;
}

const MAX_ROWS = 20;
const MAX_WAITS = 5;

function budgetOf({ budget }: SetReport): string {
  if (!budget) return '-';
  const spent = budget.tenants
    ? `${budget.max} per ${budget.per} and tenant`
    : `${budget.spent}/${budget.max} per ${budget.per}`;
  return budget.exhausted ? colour.red(`${spent}, exhausted`) : spent;
}

function overview(sets: SetReport[]): string {
  const alarm = (n: number, paint: (text: string) => string) => (n > 0 ? paint(String(n)) : n);
  return table(
    ['SET', 'READY', 'SYNCED', 'PENDING', 'DELETING', 'HELD', 'FAILING', 'STRAY', 'RETAINED', 'SCHEDULED', 'BUDGET'],
    sets.map((set) => [
      line(set.name),
      set.ready ? colour.green('yes') : colour.red(line(set.state)),
      set.counts.synced,
      set.counts.pending,
      set.counts.deleting,
      alarm(set.counts.held, colour.yellow),
      alarm(set.counts.failing, colour.red),
      alarm(set.counts.stray, colour.yellow),
      set.counts.retained,
      set.counts.scheduled,
      budgetOf(set),
    ]),
  );
}

function tenantBudgets({ budget }: SetReport): string {
  const { tenants = [], max } = budget ?? {};
  if (tenants.length === 0) return '';
  const rows = tenants
    .slice(0, MAX_ROWS)
    .map(({ tenant, spent, exhausted }) => [line(tenant), exhausted ? colour.red('exhausted') : `${spent}/${max}`]);
  const more = tenants.length > MAX_ROWS ? `\nand ${tenants.length - MAX_ROWS} more, which -o json lists` : '';
  return `${table(['TENANT', 'SPENT'], rows)}${more}`;
}

function waitCells({ since, waits }: SlowDeletion): string[] {
  const more = waits.length > MAX_WAITS ? [`and ${waits.length - MAX_WAITS} more`] : [];
  return [
    since ? age(since) : '-',
    [...waits.slice(0, MAX_WAITS).map(({ message }) => line(message)), ...more].join('\n'),
  ];
}

function details(set: SetReport, options: StatusOptions): string {
  const name = line(set.name);
  const onAll = (verb: string) => commandLine(verb, '--set', set.name, '--all', ...narrowedTo(options));
  const reasons = (rows: Noted[], limit = MAX_ROWS) =>
    objectTable(rows, ['WHY'], ({ reason }) => [line(reason)], limit);
  const unnamed = set.counts.failing - set.failures.length;
  return paragraphs(
    section(
      `Held in ${name}`,
      holdTable(set.holds, MAX_ROWS),
      `To go ahead: ${onAll('approve')}\nTo keep the copies: ${onAll('retain')}\nTo undo deletions: ${onAll('restore')}`,
    ),
    section(
      `Scheduled in ${name}`,
      objectTable(
        set.scheduled,
        ['LEFT', 'GOES AT', 'PROPAGATION'],
        ({ at, propagation }) => [timeLeft(at), at, propagation],
        options.scheduled ? set.scheduled.length : MAX_ROWS,
        '--scheduled',
      ),
      `To undo deletions: ${onAll('restore')}\nTo keep the copies: ${onAll('retain')}\nTo end the wait: ${onAll('purge')}`,
    ),
    section(`Waiting in ${name}`, reasons(set.waiting)),
    section(`Being deleted in ${name}`, objectTable(set.deletions, ['AGE', 'WAITS FOR'], waitCells, MAX_ROWS)),
    section(
      `Failing in ${name}`,
      reasons(set.failures),
      unnamed > 0 ? `The watcher counts ${unnamed} more: the Events of their sources say why.` : '',
    ),
    section(
      `Strays in ${name}`,
      reasons(set.strays),
      `See what a prune would do: ${commandLine('sync', set.name, '--prune', '--dry-run', ...narrowedTo(options))}`,
    ),
    section(`Budgets in ${name}`, tenantBudgets(set)),
    options.retained && section(`Retained in ${name}`, reasons(set.retained, set.retained.length)),
  );
}

export function renderStatus({ agentNamespace, watchers, sets }: StatusReport, options: StatusOptions): string {
  if (sets.length === 0) return `There is no CopySet in the namespace ${agentNamespace}.`;
  const warnings = sets.flatMap(({ name, ready, message, counts, warnings }) =>
    [
      ...(ready ? [] : [message]),
      ...(counts.hidden > 0 ? [`the sources of ${counted(counts.hidden, 'copy', 'copies')} cannot be seen`] : []),
      ...warnings,
    ].map((warning) => `${name}: ${warning}`),
  );
  const attention = sets.flatMap(({ name, attention }) =>
    attention.length > 0 ? `${colour.yellow('Needs attention:')} ${line(`${name}: ${attention.join('; ')}`)}` : [],
  );
  const idle = 'no watcher is running: nothing is carried out, and READY and FAILING are as the last one left them';
  return paragraphs(
    overview(sets),
    ...sets.map((set) => details(set, options)),
    warningLines([...(watchers > 0 ? [] : [idle]), ...warnings]),
    attention.join('\n'),
  );
}
