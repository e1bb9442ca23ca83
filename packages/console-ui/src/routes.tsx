import type { RouteObject } from 'react-router';
import { InboxPage } from './pages/inbox/inbox-page.tsx';
import { BrokenPage, MissingPage } from './pages/missing-page.tsx';
import { ObjectPage } from './pages/object/object-page.tsx';
import { ObjectsPage } from './pages/objects/objects-page.tsx';
import { OverviewPage } from './pages/overview/overview-page.tsx';
import { SyncPage } from './pages/sync/sync-page.tsx';
import { Shell } from './shell/shell.tsx';

// Its editor is as large as all the other pages together.
const loadWhatIf = async () => ({ Component: (await import('./pages/what-if/what-if-page.tsx')).WhatIfPage });

const pages: RouteObject[] = [
  { index: true, Component: OverviewPage },
  { path: 'inbox', Component: InboxPage },
  { path: 'objects', Component: ObjectsPage },
  { path: 'objects/one', Component: ObjectPage },
  { path: 'sync', Component: SyncPage },
  { path: 'what-if', lazy: loadWhatIf },
  { path: '*', Component: MissingPage },
];

export const routes: RouteObject[] = [
  { Component: Shell, HydrateFallback: Shell, children: [{ ErrorBoundary: BrokenPage, children: pages }] },
];
