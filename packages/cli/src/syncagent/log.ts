import { oneLine } from '../wording.ts';

const LEVELS: Record<number, string> = { 20: 'debug', 30: 'info', 40: 'warn', 50: 'error' };

/** A JSON line of the log in columns: time, level, service, message, and the other fields. */
export function asConsoleLine(line: string): string {
  const { time, level, service, msg, agent: _agent, ...fields } = JSON.parse(line);
  const rest = Object.keys(fields).length > 0 ? [JSON.stringify(fields)] : [];
  const columns = [time, LEVELS[level] ?? level, service, msg, ...rest];
  return `${columns.map((column) => oneLine(String(column))).join('\t')}\n`;
}

/** api-syncagent logs to standard error. */
export const logDestinationOf = (format: 'json' | 'console') => ({
  write: (line: string) => void process.stderr.write(format === 'console' ? asConsoleLine(line) : line),
});
