import type { ObjectRef } from '@kascade/api';
import { AnswerButton } from '../../answers/answer-provider.tsx';
import { objectFields } from '../../objects/addresses.ts';
import { placeOf } from '../../objects/object-link.tsx';
import { StatusBadge } from '../../objects/statuses.tsx';
import { Loaded } from '../../server/loaded.tsx';
import { useLive } from '../../server/use-live.ts';
import { Notice, Warnings } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { printableName } from '../../ui/printable.ts';
import { useAddress } from '../../ui/use-address.ts';
import { capitalized } from '../../ui/words.ts';
import { MissingPage } from '../missing-page.tsx';
import { DiffCard } from './diff-card.tsx';
import { FateCard } from './fate-card.tsx';
import { SettingsCard } from './settings-card.tsx';
import { type Found, Summary } from './summary.tsx';
import { TimelineCard } from './timeline-card.tsx';

function Details({ found }: { found: Found }) {
  const { explanation, version } = found;
  const { object, copy } = explanation;
  return (
    <>
      <Summary found={found} />
      <Warnings warnings={explanation.warnings} />
      {copy && <FateCard explanation={explanation} version={version} />}
      <div className="columns">
        <SettingsCard settings={found.settings} />
        <DiffCard object={object} version={version} synced={found.row?.status === 'synced'} />
      </div>
    </>
  );
}

function OneObject({ object }: { object: ObjectRef }) {
  const query = useLive('object', object);
  const found = query.data?.found;
  const place = placeOf(found?.explanation ?? { object });
  const answers = (
    <div className="cluster">
      {found?.answers.map((answer) => (
        <AnswerButton key={answer} answer={answer} objects={[object]} />
      ))}
    </div>
  );
  return (
    <Page
      title={printableName(object.name)}
      badge={found?.row && <StatusBadge status={found.row.status} />}
      lead={`${object.kind}${place && ` in ${place}`}`}
      actions={answers}
    >
      <Loaded query={query} what="the object">
        {({ absence = '' }) =>
          found ? (
            <Details found={found} />
          ) : (
            <Notice tone="neutral" title="Only its history is known">
              {capitalized(absence)}.
            </Notice>
          )
        }
      </Loaded>
      <TimelineCard object={object} />
    </Page>
  );
}

export function ObjectPage() {
  const [object] = useAddress(objectFields);
  if (!object.apiVersion || !object.kind || !object.name) return <MissingPage />;
  // With the key, nothing of one object stays on the screen under the name of the next.
  return <OneObject key={JSON.stringify(object)} object={object} />;
}
