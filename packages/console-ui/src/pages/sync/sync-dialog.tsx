import type { SyncRequestSpec } from '@kascade/api';
import { useMutation } from '@tanstack/react-query';
import { Tally } from '../../objects/forecasts.tsx';
import { Failure, Loaded } from '../../server/loaded.tsx';
import { call } from '../../server/request.ts';
import { useOnce } from '../../server/use-live.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { SyncChanges } from './dry-run.tsx';

interface Props {
  spec: SyncRequestSpec;
  onStarted(request: string): void;
  onClose(): void;
}

/** Holds the dry run still, and makes the request if that would destroy no more than it shows. */
export function SyncDialog({ spec, onStarted, onClose }: Props) {
  const proposal = useOnce('proposeSync', spec);
  const starting = useMutation({
    mutationFn: (id: string) => call('startSync', { id }),
    onSuccess: ({ request }) => onStarted(request),
  });
  const { data } = proposal;
  const deletes = data?.changes.some((change) => change.deletes);
  const buttons = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant={deletes ? 'danger' : 'primary'}
        disabled={!data?.changes.length || !starting.isIdle}
        onClick={() => data && starting.mutate(data.id)}
      >
        Sync
      </Button>
    </>
  );
  const requested = Object.entries(spec).flatMap(([option, on]) => (on === true ? option : []));
  const title = `Sync ${spec.set}${requested.length > 0 ? ` with ${requested.join(', ')}` : ''}?`;
  const description = `This makes a SyncRequest, which acts once.${deletes ? ' A deletion cannot be undone.' : ''}`;
  return (
    <Dialog title={title} description={description} buttons={buttons} onClose={onClose}>
      {starting.error && <Failure title="The sync has not started" error={starting.error} />}
      <Loaded query={proposal} what="the dry run">
        {(preview) => (
          <>
            <Tally changes={preview.changes} />
            <SyncChanges preview={preview} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
