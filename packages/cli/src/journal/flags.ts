import { Duration, durationMs } from '@kascade/api';
import { type AgentFlags, agentFlags, type BusFlags, busFlags } from '@kascade/runtime';
import { InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';

const Moment = z.union([
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
  z.iso.date(),
]);

function parseTime(text: string): number {
  if (Duration.safeParse(text).success) return Math.max(0, Date.now() - durationMs(text));
  if (Moment.safeParse(text).success) return Date.parse(text);
  throw new InvalidArgumentError('give an age (90s, 2h, 7d), a UTC date, or a time with its zone (2026-03-01T14:00Z)');
}

export interface JournalFlags extends Partial<AgentFlags>, BusFlags {
  namespace?: string;
  workspace?: string;
  set?: string;
  since?: number;
  until?: number;
}

/** Where the journal is, and which part of it to read. */
export const journalFlags = () => [
  new Option('-n, --namespace <name>', "the source's namespace (default: all)"),
  new Option('--workspace <name>', "on kcp: the workspace's path or cluster name"),
  new Option('--set <name>', 'only the events of this set'),
  new Option('--since <time>', 'from this time on: an age such as 2h, or 2026-03-01T14:00Z').argParser(parseTime),
  new Option('--until <time>', 'up to this time').argParser(parseTime),
  ...agentFlags().map((flag) => flag.makeOptionMandatory(false)),
  ...busFlags(),
];

/** `--agent` is needed for the bus alone. */
export function busOf(flags: JournalFlags): AgentFlags & BusFlags {
  if (!flags.agent) throw new Error('give --agent, or set KASCADE_AGENT, to read the journal on NATS');
  return { ...flags, agent: flags.agent };
}
