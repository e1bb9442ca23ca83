/** Under load a read waits for more callers: a little for each that shared the last one, up to a limit. */
const GATHER_MS_PER_CALLER = 4;
const MAX_GATHER_MS = 60;
const ENOUGH_CALLERS = 32;

interface Round<Value> {
  callers: number;
  result: Promise<Value>;
  /** Ends the wait for more callers. */
  hurry?: () => void;
}

/**
 * Lets many callers share one read, without a cache's staleness: each gets the result of a read that began after
 * it asked. Those who ask while one is under way share the next. A lone caller never waits.
 */
export function sharedRead<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Round<Value> | undefined;
  let gatherUntil = 0;

  const gather = (round: Round<Value>) =>
    new Promise<void>((resolve) => {
      const ms = gatherUntil - performance.now();
      if (ms <= 0 || round.callers >= ENOUGH_CALLERS) return resolve();
      round.hurry = resolve;
      setTimeout(resolve, ms);
    });

  const open = (): Round<Value> => {
    const round: Round<Value> = {
      callers: 0,
      result: running.then(async () => {
        await gather(round);
        next = undefined;
        return read().finally(() => {
          gatherUntil = performance.now() + Math.min((round.callers - 1) * GATHER_MS_PER_CALLER, MAX_GATHER_MS);
        });
      }),
    };
    running = round.result.catch(() => {});
    return round;
  };

  return () => {
    next ??= open();
    if (++next.callers >= ENOUGH_CALLERS) next.hurry?.();
    return next.result;
  };
}
