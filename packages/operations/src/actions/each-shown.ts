import type { Connection } from '../connection.ts';
import { inParallel } from '../in-parallel.ts';

/** An item as it was shown, with the reason if the action left it alone. */
export type Attempted<Item> = Item & { problem?: string };

/** Acts on each item. One that fails does not stop the others. */
export async function eachShown<Item extends object>(
  { onProgress }: Connection,
  doing: string,
  shown: Item[],
  act: (item: Item) => Promise<Item>,
): Promise<Attempted<Item>[]> {
  const results: Attempted<Item>[] = [];
  await inParallel(shown.entries(), async ([index, item]) => {
    onProgress?.(`${doing} ${index + 1} of ${shown.length}`);
    results[index] = await act(item).catch((error: Error) => ({ ...item, problem: error.message }));
  });
  return results;
}
