import { ObjectRef, objectKey } from '@kascade/api';
import { type Inventory, mayReferTo, uses, viewOf } from '@kascade/inventory';
import { z } from 'zod';

export const Related = z.object({ object: ObjectRef, origin: z.enum(['source', 'service']) });
export type Related = z.infer<typeof Related>;

/** The related objects of a primary that exist: those that it uses, and those that were sent back for it. */
export function relatedTo(inventory: Inventory, primary: ObjectRef): Related[] {
  const pair = inventory.find(primary);
  if (!pair) return [];
  const candidates = new Map(inventory.relations.relatedOf(pair).map((object) => [objectKey(object), object]));
  return [...candidates.values()].flatMap((object): Related[] => {
    const { source, copy } = viewOf(inventory, object)?.facts ?? {};
    if (source?.returned) {
      const asked = pair.primary?.asks.some((ask) => ask.name && mayReferTo(ask, object));
      return asked || objectKey(source.returned.primary) === objectKey(primary) ? [{ object, origin: 'service' }] : [];
    }
    return (source || copy) && uses(pair, { object, source, copy }) ? [{ object, origin: 'source' }] : [];
  });
}
