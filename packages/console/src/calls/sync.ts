import { formatObject, objectKey, SyncRequestSpec } from '@kascade/api';
import { type Forecast, followSync, previewSync, requireSet, startSync, syncProgress } from '@kascade/operations';
import { z } from 'zod';
import { reading, writing } from '../call.ts';
import { Proposals } from '../proposals.ts';
import { Refusal } from '../refusal.ts';
import { changeOf } from './change.ts';
import type { Context } from './context.ts';

/** As long as `kascade sync` waits for a watcher before it withdraws its request. */
const PICKUP_MS = 15_000;

/** What a sync does only because it was asked to. Ordinary updates come and go, and happen without it. */
const isGrave = ({ deletes, effect }: Forecast) => deletes || effect === 'replace' || effect === 'adopt';

const gistOf = ({ object, effect, propagation }: Forecast) => `${objectKey(object)} ${effect} ${propagation}`;

export function syncCalls({ live }: Context) {
  const proposals = new Proposals<{ spec: SyncRequestSpec; shown: Set<string> }>();
  /** By request: why it was withdrawn, or could not be followed. */
  const withdrawals = new Map<string, Error>();

  /** A request reaches objects that this console cannot see, so a dry run needs every list. */
  function dryRun(spec: SyncRequestSpec) {
    const { problems, listing } = live.coverage(requireSet(live.snapshot, spec.set));
    const [gap] = [...problems, ...listing.map((kind) => `${kind} is still being listed`)];
    if (gap) throw new Refusal('failed', `the dry run would be incomplete: ${gap}`);
    return previewSync(live.snapshot, spec);
  }

  return {
    previewSync: reading(SyncRequestSpec, (spec) => {
      const preview = dryRun(spec);
      return { ...preview, changes: preview.changes.map(changeOf) };
    }),

    proposeSync: reading(SyncRequestSpec, (spec) => {
      const preview = dryRun(spec);
      const id = proposals.add({ spec, shown: new Set(preview.changes.map(gistOf)) });
      return { ...preview, id, changes: preview.changes.map(changeOf) };
    }),

    startSync: writing(z.object({ id: z.string() }), async ({ id }) => {
      const { spec, shown } = proposals.take(id);
      const unseen = dryRun(spec).changes.find((change) => isGrave(change) && !shown.has(gistOf(change)));
      if (unseen) {
        const what = `${unseen.effect} ${formatObject(unseen.object)}`;
        throw new Refusal('outdated', `it would now also ${what}, which was not shown: look at the dry run again`);
      }
      const started = await startSync(live.connection, spec);
      followSync(live.connection, started, PICKUP_MS).catch((error: Error) => withdrawals.set(started.request, error));
      return started;
    }),

    syncProgress: reading(z.object({ request: z.string().regex(/^[a-z0-9][a-z0-9.-]*$/) }), async ({ request }) => ({
      status: await syncProgress(live.connection, request).catch((error) =>
        Promise.reject(withdrawals.get(request) ?? error),
      ),
    })),
  };
}
