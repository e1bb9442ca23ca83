import type { ObjectRef, Result } from '@kascade/api';
import type { Pass } from '@kascade/operations/journal';
import { History } from 'lucide-react';
import { FromJournal } from '../../server/from-journal.tsx';
import type { ReportOf } from '../../server/request.ts';
import { useLive } from '../../server/use-live.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { Warnings } from '../../ui/notice.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { useFirst } from '../../ui/show-more.tsx';
import { Moment } from '../../ui/time.tsx';
import type { Tone } from '../../ui/tone.ts';
import { capitalized, number } from '../../ui/words.ts';
import './timeline.css';

const REFRESH_MS = 5000;

const tones: Record<Result | 'unanswered', Tone> = {
  done: 'good',
  held: 'warning',
  refused: 'danger',
  failed: 'danger',
  unanswered: 'neutral',
  stale: 'neutral',
  nothing: 'neutral',
};

function Entry({ pass: { at, step, result, summary, times, details } }: { pass: Pass }) {
  return (
    <li data-tone={tones[result]}>
      <details>
        <summary>
          <span className="cluster">
            <strong>{step === 'none' ? 'No step' : capitalized(step)}</strong>
            {result !== 'nothing' && <Badge tone={tones[result]}>{result}</Badge>}
            {times > 1 && <span className="muted small">{number(times)} times</span>}
            <span className="muted small">
              <Moment at={at} />
            </span>
          </span>
          <span className="muted">{capitalized(summary)}</span>
        </summary>
        <dl className="small">
          {details.map(({ label, text }) => (
            <div key={label}>
              <dt className="muted">{capitalized(label)}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      </details>
    </li>
  );
}

function Timeline({ timeline: { passes, warnings } }: { timeline: ReportOf<'timeline'> }) {
  const { shown, more } = useFirst(passes, 15);
  return (
    <>
      <Warnings warnings={warnings} />
      {passes.length === 0 && (
        <Empty icon={History} title="The journal has nothing on this object">
          Routine steps are dropped after a while. Deletions are kept for longer.
        </Empty>
      )}
      <ol className="timeline">
        {shown.map((pass) => (
          <Entry key={pass.id} pass={pass} />
        ))}
      </ol>
      {more}
    </>
  );
}

export function TimelineCard({ object }: { object: ObjectRef }) {
  return (
    <Card title="Timeline" aside={<span className="muted small">Latest first</span>}>
      <FromJournal query={useLive('timeline', object, REFRESH_MS)} what="the timeline">
        {(timeline) => <Timeline timeline={timeline} />}
      </FromJournal>
    </Card>
  );
}
