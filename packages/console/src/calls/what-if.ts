import { copySetKind } from '@kascade/api';
import { plan, requireSet } from '@kascade/operations';
import { parseDocuments, parseDrafts } from '@kascade/operations/documents';
import { Period, readBus, replay, startOf } from '@kascade/operations/journal';
import { stringify } from 'yaml';
import { z } from 'zod';
import { reading } from '../call.ts';
import { Refusal } from '../refusal.ts';
import { changeOf } from './change.ts';
import type { Context } from './context.ts';
import { withJournal } from './with-journal.ts';

const Draft = z.object({ draft: z.string().max(2 ** 20, 'a draft may have up to 1 MiB') });

const MAX_DIFFERENCES = 1000;
/** A mapping changes most objects alike, and each diff can be as large as two of them. */
const MAX_DIFFS = 20;

function parseDraft(text: string, agentNamespace: string) {
  try {
    const { drafts, ignored } = parseDrafts(parseDocuments(text, 'draft'), 'the draft', agentNamespace);
    const [set, second] = drafts;
    if (!set || second) throw new Error('the draft has several CopySets: try one at a time');
    return { set, ignored };
  } catch (error) {
    throw new Refusal('bad-request', (error as Error).message.replace(/^draft:(?=\d)/gm, 'Line '));
  }
}

export function whatIfCalls({ live, bus }: Context) {
  const { agentNamespace } = live.connection;
  return {
    setYaml: reading(z.object({ set: z.string() }), ({ set }) => {
      const { spec } = requireSet(live.snapshot, set).object;
      const manifest = { ...copySetKind, metadata: { name: set, namespace: agentNamespace }, spec };
      // It is read back as kubectl reads it, where `no` and `on` need their quotes.
      return { yaml: stringify(manifest, { version: '1.1' }) };
    }),

    plan: reading(Draft, async ({ draft }) => {
      const { set, ignored } = parseDraft(draft, agentNamespace);
      const { changes, settings, differences = [], unchanged, warnings } = await plan(live.connection, { sets: [set] });
      return {
        changes: changes.map(changeOf),
        settings: settings.map((change) => ({ ...change, objects: change.objects.length })),
        differences: { count: differences.length, listed: differences.slice(0, MAX_DIFFS) },
        unchanged,
        warnings: [...warnings, ...ignored],
      };
    }),

    replay: reading(Draft.extend({ period: Period }), async ({ draft, period }) => {
      const { set } = parseDraft(draft, agentNamespace);
      const selection = { set: set.metadata.name, since: startOf(period) };
      const { whatIf, damage, tampering } = await withJournal(bus, (reader) =>
        replay(readBus(reader, selection), { with: set, limit: MAX_DIFFERENCES }),
      );
      const flaws = [...tampering.listed, ...damage.listed].slice(0, 3);
      const report = whatIf as NonNullable<typeof whatIf>;
      return { ...report, warnings: [...report.warnings, ...flaws.map((it) => `${it.where}: ${it.problem}`)] };
    }),
  };
}
