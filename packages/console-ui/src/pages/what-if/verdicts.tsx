import { useQuery } from '@tanstack/react-query';
import { PencilLine } from 'lucide-react';
import { Failure } from '../../server/loaded.tsx';
import { liveQuery } from '../../server/use-live.ts';
import { Empty } from '../../ui/placeholder.tsx';
import { PlanCard } from './plan-card.tsx';
import { ReplayCard } from './replay-card.tsx';

/** A plan lists both clusters anew, so it is made again only now and then. */
const REPLAN_MS = 60_000;

function Outlook({ draft }: { draft: string }) {
  const plan = useQuery({ ...liveQuery('plan', { draft }, REPLAN_MS), staleTime: REPLAN_MS });
  if (plan.error?.code === 'bad-request') return <Failure title="The draft cannot be read" error={plan.error} />;
  return (
    <div className="columns">
      <PlanCard query={plan} />
      <ReplayCard draft={draft} />
    </div>
  );
}

/** What a draft would do now, beside what it would have done. No verdict on an earlier draft stays in view. */
export function Verdicts({ draft, edited }: { draft: string; edited: boolean }) {
  if (edited) return <Outlook draft={draft} />;
  return (
    <Empty icon={PencilLine} title="Edit the draft">
      You then see what it would do to the live objects, beside what it would have done in the past.
    </Empty>
  );
}
