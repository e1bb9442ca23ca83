import { Compass } from 'lucide-react';
import { Link, useRouteError } from 'react-router';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/placeholder.tsx';

export function MissingPage() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="The console has no such page">
        Go to the <Link to="/">overview</Link>.
      </Empty>
    </Page>
  );
}

export function BrokenPage() {
  return (
    <Notice tone="danger" title="This page cannot be drawn">
      <p>{String(useRouteError())}</p>
      <p>Reload it. The command line does all that the console does.</p>
    </Notice>
  );
}
