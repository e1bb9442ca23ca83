import type { InboxItem } from '@kascade/operations';
import { useState } from 'react';

export interface Selection {
  items: InboxItem[];
  stateOf(items: InboxItem[]): boolean | 'mixed';
  set(items: InboxItem[], selected: boolean): void;
}

const isOpen = ({ answers }: InboxItem) => answers.length > 0;

/** Items are selected by their ids, so one whose hold or time changes drops out, and a new one never slips in. */
export function useSelection(all: InboxItem[]): Selection {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const isSelected = (item: InboxItem) => isOpen(item) && ids.has(item.id);
  return {
    items: all.filter(isSelected),
    stateOf: (items) => items.some(isSelected) && (items.filter(isOpen).every(isSelected) || 'mixed'),
    set(items, selected) {
      const next = new Set(ids);
      for (const { id } of items) {
        if (selected) next.add(id);
        else next.delete(id);
      }
      setIds(next);
    },
  };
}
