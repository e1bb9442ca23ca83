import { NoSets } from '../../objects/no-sets.tsx';
import { Loaded } from '../../server/loaded.tsx';
import { useLive } from '../../server/use-live.ts';
import { useConsoleState } from '../../shell/console-state.ts';
import { Page } from '../../ui/page.tsx';
import { counted } from '../../ui/words.ts';
import { Attention } from './attention.tsx';
import { DeletionChart } from './deletion-chart.tsx';
import { SetCard } from './set-card.tsx';
import './overview.css';

export function OverviewPage() {
  const { agent, agentNamespace } = useConsoleState();
  const overview = useLive('overview', {});
  const watchers = overview.data?.watchers.count;
  const lead = `The agent ${agent}, in ${agentNamespace}${watchers ? `, with ${counted(watchers, 'watcher')}` : ''}`;
  return (
    <Page title="Overview" lead={lead}>
      <Loaded query={overview} what="the sets">
        {(report) => (
          <>
            <Attention overview={report} />
            {report.sets.length === 0 && <NoSets />}
            <div className="set-cards">
              {report.sets.map((set) => (
                <SetCard key={set.name} set={set} />
              ))}
            </div>
            <DeletionChart />
          </>
        )}
      </Loaded>
    </Page>
  );
}
