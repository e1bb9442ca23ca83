import type { InboxItem, LiveSnapshot, ObjectRow } from '@kascade/operations';
import type { AgentFlags, BusFlags } from '@kascade/runtime';

/** What the calls share. */
export interface Context {
  live: LiveSnapshot;
  bus: AgentFlags & BusFlags;
  readOnly: boolean;
  rows(): ObjectRow[];
  inbox(): InboxItem[];
}
