import { createContext, use } from 'react';
import type { ReportOf } from '../server/request.ts';

export type ConsoleState = ReportOf<'state'> & { connected: boolean };

export const ConsoleStateContext = createContext<ConsoleState | undefined>(undefined);

/** For pages, which the shell draws only once it has the state. */
export const useConsoleState = () => use(ConsoleStateContext) as ConsoleState;

export function useCanWrite(): boolean {
  const { readOnly, connected } = useConsoleState();
  return connected && !readOnly;
}

/** Only then does an empty list mean that there is nothing. */
export function useSeesAll(): boolean {
  const { connected, problems, listing } = useConsoleState();
  return connected && problems.length === 0 && listing.length === 0;
}
