/**
 * Lets many callers share one read, without a cache's staleness: each gets the result of a read that began after
 * it asked. Those who ask while one is under way share the next.
 */
export function sharedRead<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<Value> | undefined;
  return () => {
    if (!next) {
      next = running.then(() => {
        next = undefined;
        return read();
      });
      running = next.catch(() => {});
    }
    return next;
  };
}
