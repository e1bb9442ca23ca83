import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Notice } from '../ui/notice.tsx';
import { Loading } from '../ui/placeholder.tsx';
import { capitalized } from '../ui/words.ts';
import type { CallError } from './request.ts';

export function Failure({ title, error }: { title: string; error: CallError }) {
  return (
    <Notice tone="danger" title={title}>
      <p>{capitalized(error.message)}</p>
      {error.code === 'forbidden' && (
        <p>The console has your own credentials. Ask for this right, or start it with another kubeconfig.</p>
      )}
    </Notice>
  );
}

interface Props<Report> {
  query: UseQueryResult<Report>;
  /** Such as "the sets". */
  what: string;
  children(report: Report): ReactNode;
}

/** Shows a report, or that it is on its way, or why it is not. While the console is away, the last report stays. */
export function Loaded<Report>({ query: { data, error }, what, children }: Props<Report>) {
  if (data && (!error || error.code === 'disconnected')) return children(data);
  if (error) return <Failure title={`Cannot show ${what}`} error={error} />;
  return <Loading>Loading {what}…</Loading>;
}
