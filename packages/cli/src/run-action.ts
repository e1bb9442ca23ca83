import {
  type About,
  type Attempted,
  type Connection,
  type Snapshot,
  surveyTarget,
  type Target,
} from '@kascade/operations';
import type { Command } from 'commander';
import { askConsent } from './consent.ts';
import { print } from './output.ts';
import { type ActionWords, type Attempts, renderAttempts } from './render/attempts.ts';
import { type TargetFlags, targetOf } from './target-flags.ts';
import { withConnection } from './with-connection.ts';

interface Action<Item> {
  preview(snapshot: Snapshot, target: Target): Item[];
  act(connection: Connection, shown: Item[]): Promise<Attempted<Item>[]>;
  words: ActionWords<Item>;
}

/** Shows what an action would do, asks unless `yes`, and does what it showed. */
export async function showAskAct<Item extends About>(
  command: Command,
  { preview, act, words }: Action<Item>,
  yes = command.opts<TargetFlags>().yes,
): Promise<Attempts<Item>> {
  const flags = command.opts<TargetFlags>();
  const shown = await withConnection(flags, async (connection) =>
    surveyTarget(connection, await targetOf(command, connection), preview),
  );
  if (shown.length === 0) return { consent: 'not-asked', items: [] };
  const consent = await askConsent({ ...flags, yes }, words.table(shown), words.question(shown));
  if (consent !== 'given') return { consent, items: shown };
  return { consent, items: await withConnection(flags, (connection) => act(connection, shown)) };
}

/** {@link showAskAct}, with the result printed and the exit code set. In JSON the items are under `key`. */
export async function runAction<Item extends About>(
  command: Command,
  key: string,
  action: Action<Item>,
): Promise<void> {
  const attempts = await showAskAct(command, action);
  const { consent, items } = attempts;
  print(command.opts<TargetFlags>(), { consent, [key]: items }, () => renderAttempts(attempts, action.words));
  if (items.some(({ problem }) => consent !== 'given' || problem)) process.exitCode = 2;
}
