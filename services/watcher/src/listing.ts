import type { SetEntry, Tracker } from '@kascade/inventory';

/** Some list that the set needs has neither come in nor failed yet. Those of other sets do not count. */
export const isListing = ({ inventory, settled }: Tracker, set: SetEntry): boolean =>
  inventory.snapshot.kinds(set).some(({ pending }) => pending) ||
  (inventory.snapshot.workspaceListing === 'pending' && !settled);
