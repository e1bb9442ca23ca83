/** Under load reads begin some time apart: a little for each caller that shared the last one, up to a limit. */
const GATHER_MS_PER_CALLER = 10;
const MAX_GATHER_MS = 120;
const ENOUGH_CALLERS = 32;

interface Round<Value> {
  callers: number;
  result: Promise<Value>;
  begin(): void;
}

/**
 * Lets many callers share one read, without a cache's staleness: each gets the result of a read that began after
 * it asked. Those who ask while one is under way share the next, which begins at once when they are enough, or
 * `atMost`, all that there can be. A lone caller never waits.
 */
export function sharedRead<Value>(read: () => Promise<Value>, atMost = ENOUGH_CALLERS): () => Promise<Value> {
  const enough = Math.min(atMost, ENOUGH_CALLERS);
  let latest: Promise<unknown> = Promise.resolve();
  let next: Round<Value> | undefined;
  let gatherUntil = 0;

  const open = (): Round<Value> => {
    let begin = () => {};
    const result = new Promise<void>((resolve) => {
      begin = resolve;
    }).then(() => {
      next = undefined;
      gatherUntil = performance.now() + Math.min((round.callers - 1) * GATHER_MS_PER_CALLER, MAX_GATHER_MS);
      return read();
    });
    const round = { callers: 0, result, begin };
    void latest.then(() => {
      const ms = gatherUntil - performance.now();
      if (ms > 0) setTimeout(begin, ms);
      else begin();
    });
    latest = result.catch(() => {});
    return round;
  };
  return () => {
    next ??= open();
    if (++next.callers >= enough) next.begin();
    return next.result;
  };
}

/** A {@link sharedRead} for each key, for as long as somebody waits for it. The read of the latest caller serves. */
export function sharedReads<Value>(): (key: string, read: () => Promise<Value>) => Promise<Value> {
  const byKey = new Map<string, { callers: number; latest: () => Promise<Value>; shared: () => Promise<Value> }>();
  return (key, read) => {
    const entry = byKey.get(key) ?? {
      callers: 0,
      latest: read,
      shared: sharedRead((): Promise<Value> => entry.latest()),
    };
    byKey.set(key, entry);
    entry.latest = read;
    entry.callers++;
    return entry.shared().finally(() => --entry.callers === 0 && byKey.delete(key));
  };
}
