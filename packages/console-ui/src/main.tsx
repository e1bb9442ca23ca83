import './theme.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter, RouterProvider } from 'react-router';
import { routes } from './routes.tsx';
import { openSession } from './server/request.ts';
import { queryClient, refresh } from './server/use-live.ts';

await openSession();
// Pasting a new address into a tab that shows the console changes only the fragment, and loads nothing.
addEventListener('hashchange', () => openSession().then(() => refresh()));

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={createBrowserRouter(routes)} />
    </QueryClientProvider>
  </StrictMode>,
);
