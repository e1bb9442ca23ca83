import { useQuery } from '@tanstack/react-query';
import { Outlet, ScrollRestoration } from 'react-router';
import { AnswerProvider } from '../answers/answer-provider.tsx';
import { call } from '../server/request.ts';
import { liveQuery } from '../server/use-live.ts';
import { Notice } from '../ui/notice.tsx';
import { Loading } from '../ui/placeholder.tsx';
import { type ConsoleState, ConsoleStateContext } from './console-state.ts';
import { Disconnected, Incomplete, SignedOut } from './outages.tsx';
import { Sidebar } from './sidebar.tsx';
import './shell.css';

const PATIENCE_MS = 20_000;

function Content({ state }: { state: ConsoleState }) {
  const { connected, problems, listing, ready } = state;
  return (
    <ConsoleStateContext value={state}>
      {connected && problems.length > 0 && <Incomplete problems={problems} blind={!ready} />}
      {ready && listing.length > 0 && (
        <Notice tone="info">Still listing {listing.join(', ')}, so counts are incomplete.</Notice>
      )}
      {ready && (
        <AnswerProvider>
          <Outlet />
        </AnswerProvider>
      )}
      {!ready && problems.length === 0 && <Loading>Listing {listing.join(', ') || 'the sets'}…</Loading>}
    </ConsoleStateContext>
  );
}

/** What is around every page. It says so when a page cannot be shown, or cannot be trusted. */
export function Shell() {
  const { data, error, dataUpdatedAt } = useQuery({
    ...liveQuery('state', {}),
    // A console that is suspended, or behind a dead tunnel, neither answers nor refuses.
    queryFn: () => call('state', {}, AbortSignal.timeout(PATIENCE_MS)),
  });
  const signedOut = error?.code === 'unauthenticated';
  const state = data && !signedOut ? { ...data, connected: !error } : undefined;
  return (
    <div className="shell">
      <a className="skip-link" href="#page">
        Skip to the page
      </a>
      <Sidebar state={state} />
      <main id="page" className="stack" tabIndex={-1}>
        {signedOut && <SignedOut />}
        {error && !signedOut && <Disconnected error={error} lastAnswerAt={dataUpdatedAt} />}
        {state && <Content state={state} />}
        {!state && !error && <Loading>Connecting…</Loading>}
      </main>
      <ScrollRestoration />
    </div>
  );
}
