import { connectSides } from '@kascade/inventory';
import { pause, type Service } from '@kascade/runtime';
import { exposeMetrics } from './metrics.ts';
import { Reconciler } from './reconciler.ts';
import { watchTriggers } from './triggers.ts';

/** Changes that come together share a pass. */
const SETTLE_MS = 100;
const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 30_000;
/** For what no watch shows: a schema that was deleted, or a built-in kind that has changed. */
const RESYNC_MS = 5 * 60_000;

/** Publishes the schema of each PublishedResource in an APIExport, and keeps a CopySet for it. It needs no bus. */
export const run: Service = async (context) => {
  const { flags, log, signal } = context;
  const { endpointSlice } = flags;
  if (!endpointSlice) throw new Error('the publisher is for kcp: pass --endpoint-slice, or set KASCADE_ENDPOINT_SLICE');
  const { source, service } = connectSides(flags);
  const sides = { source: source.with({ signal }), service: service.with({ signal }), endpointSlice };
  const reconciler = new Reconciler(sides, context);
  const record = exposeMetrics(context);

  let trouble: string | undefined = 'reading the PublishedResources';
  context.readyWhen(() => trouble);

  const pass = async (): Promise<'done' | 'failed'> => {
    try {
      const result = await reconciler.pass();
      record(result);
      trouble = undefined;
      return result.failing.length > 0 ? 'failed' : 'done';
    } catch (error) {
      record('stalled');
      trouble = (error as Error).message;
      if (!signal.aborted) log.warn({ error: trouble }, 'cannot publish');
      return 'failed';
    }
  };

  let changed = new AbortController();
  const wake = () => changed.abort();
  signal.addEventListener('abort', wake);
  const reconcile = async () => {
    for (let retryMs = FIRST_RETRY_MS; !signal.aborted; ) {
      changed = new AbortController();
      await pause((await pass()) === 'failed' ? retryMs : RESYNC_MS, changed.signal);
      retryMs = changed.signal.aborted ? FIRST_RETRY_MS : Math.min(2 * retryMs, MAX_RETRY_MS);
      await pause(SETTLE_MS, signal);
    }
  };
  await Promise.all([watchTriggers(sides, context, wake), reconcile()]);
};
