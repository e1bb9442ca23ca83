import { keepPreviousData, QueryClient, useQuery } from '@tanstack/react-query';
import { useId } from 'react';
import { type CallName, call, type RequestOf } from './request.ts';

/** The server answers most calls from its snapshot, so asking costs the clusters nothing. */
const LIVE_MS = 2000;

/** For calls that read a cluster or the journal. */
export const SLOW_MS = 15_000;

// Loopback is there even when the browser thinks itself offline. The next refresh is the retry.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { networkMode: 'always', retry: false }, mutations: { networkMode: 'always' } },
});

export const liveQuery = <Name extends CallName>(name: Name, request: RequestOf<Name>, everyMs = LIVE_MS) => ({
  queryKey: ['live', name, request],
  queryFn: ({ signal }: { signal: AbortSignal }) => call(name, request, signal),
  refetchInterval: everyMs,
});

/** A report that keeps itself up to date while the tab is visible. The last stays until a changed request is answered. */
export const useLive = <Name extends CallName>(name: Name, request: RequestOf<Name>, everyMs?: number) =>
  useQuery({ ...liveQuery(name, request, everyMs), placeholderData: keepPreviousData });

export const refresh = (name?: CallName): void =>
  void queryClient.invalidateQueries({ queryKey: name ? ['live', name] : ['live'] });

/** A report that is fetched when its component appears, and then stays as it is. */
export function useOnce<Name extends CallName>(name: Name, request: RequestOf<Name>) {
  return useQuery({
    queryKey: ['once', useId()],
    queryFn: () => call(name, request),
    staleTime: 'static',
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
}
