import type { RuleSelector } from '@kascade/api';
import type { SyncPreview, SyncReport } from '@kascade/operations';
import { colour, table } from '../output.ts';
import { forecastTable, tally } from './forecast.ts';
import { approveCommands } from './hints.ts';
import { line, paragraphs } from './layout.ts';

export const renderPreview = ({ changes }: SyncPreview): string =>
  paragraphs(forecastTable(changes), `Dry run: ${tally(changes) || 'nothing is out of sync'}. Nothing was written.`);

export function renderSync(report: SyncReport, selector?: RuleSelector): string {
  const { request, namespace, set, phase, message, results, skipped, failed } = report;
  const rows = results.map((it) => [
    line(it.object),
    it.result === 'failed' ? colour.red(it.result) : it.result,
    line(it.message),
  ]);
  const unlisted = skipped + failed - results.length;
  const cancel = `To cancel it: kubectl delete syncrequest ${request} -n ${namespace}`;
  const goOn = approveCommands(set, selector).map((command) => `To go on: ${command}`);
  const ending = {
    Succeeded: `${colour.green('Succeeded')}: ${line(message)}.`,
    Failed: `${colour.red('Failed')}: ${line(message)}.`,
    Held: `${colour.yellow('Held')}: ${line(message)}.\n${goOn.join('\n')}\n${cancel}`,
    Running: `${colour.yellow('No progress')}: ${line(message)}.\nThe request stays open; kascade status ${set} shows what it waits for.\n${cancel}`,
  }[phase];
  return paragraphs(
    rows.length > 0 && `${table(['OBJECT', 'RESULT', 'WHY'], rows)}${unlisted > 0 ? `\nand ${unlisted} more` : ''}`,
    ending,
  );
}
