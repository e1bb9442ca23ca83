import { kindKey, type ObjectRef, objectKey } from '@kascade/api';
import { type Inventory, viewOf } from '@kascade/inventory';
import { matchesLabels } from '@kascade/rules';

export interface Related {
  object: ObjectRef;
  origin: 'source' | 'service';
}

/** The related objects of a primary that exist: those that it uses, and those that were sent back for it. */
export function relatedTo(inventory: Inventory, primary: ObjectRef): Related[] {
  const pair = inventory.find(primary);
  if (!pair) return [];
  const candidates = new Map(inventory.relations.relatedOf(pair).map((object) => [objectKey(object), object]));
  return [...candidates.values()].flatMap((object): Related[] => {
    const { source, copy } = viewOf(inventory, object)?.facts ?? {};
    const named = (edge: { kind: string; name?: string }) =>
      edge.kind === kindKey(object) && (edge.name ?? object.name) === object.name;
    if (source?.returned) {
      const asked = pair.primary?.asks.some((ask) => ask.name && named(ask));
      return asked || objectKey(source.returned.primary) === objectKey(primary) ? [{ object, origin: 'service' }] : [];
    }
    const labels = (source?.policy ?? copy?.marks.policy)?.labels;
    const used = pair.primary?.uses.some((use) => named(use) && (!use.selector || matchesLabels(use.selector, labels)));
    return used && (source || copy) ? [{ object, origin: 'source' }] : [];
  });
}
