const WIDTH = 16;

/** Runs the task for each item, a few at a time. */
export async function inParallel<Item>(items: Iterable<Item>, task: (item: Item) => Promise<unknown>): Promise<void> {
  const queue = [...items].values();
  await Promise.all(
    Array.from({ length: WIDTH }, async () => {
      for (const item of queue) await task(item);
    }),
  );
}
