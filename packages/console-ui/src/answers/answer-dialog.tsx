import { useMutation } from '@tanstack/react-query';
import { Failure, Loaded } from '../server/loaded.tsx';
import { call } from '../server/request.ts';
import { refresh, useOnce } from '../server/use-live.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { counted } from '../ui/words.ts';
import type { Question } from './answer-provider.tsx';
import { LeftAlone } from './left-alone.tsx';
import { Proposal } from './proposal.tsx';
import { wording } from './wording.ts';

interface Props {
  question: Question;
  /** With a summary if all was done. */
  onClose(summary?: string): void;
}

/** Shows what an answer would do, and then does exactly that. What it shows does not change while it is open. */
export function AnswerDialog({ question, onClose }: Props) {
  const { verb, past, noun, meaning } = wording[question.answer];
  const proposal = useOnce('proposeAnswer', question);
  const giving = useMutation({
    mutationFn: (id: string) => call('giveAnswer', { id }),
    onSettled: () => refresh(),
  });
  const give = (id: string) =>
    giving.mutate(id, {
      onSuccess: ({ done, leftAlone }) => leftAlone.length === 0 && onClose(`${past} ${counted(done, ...noun)}`),
    });
  const close = () => giving.isPending || onClose();

  if (giving.data) {
    const { done, leftAlone } = giving.data;
    return (
      <Dialog
        key="result"
        title={`${past} ${done} of ${counted(done + leftAlone.length, ...noun)}`}
        description="Look at the others again before you answer them."
        buttons={<Button onClick={close}>Close</Button>}
        onClose={close}
      >
        <LeftAlone objects={leftAlone} />
      </Dialog>
    );
  }

  const { data } = proposal;
  const action = `${verb} ${counted(data?.items.length ?? question.objects.length, ...noun)}`;
  const destroys = data?.items.some(({ fate }) => fate?.goes);
  const buttons = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button
        variant={destroys ? 'danger' : 'primary'}
        disabled={!data?.items.length || !giving.isIdle}
        onClick={() => data && give(data.id)}
      >
        {giving.isPending ? 'Working…' : action}
      </Button>
    </>
  );
  return (
    <Dialog title={`${action}?`} description={meaning} buttons={buttons} onClose={close}>
      {giving.error && <Failure title="The answer may not have been given" error={giving.error} />}
      <Loaded query={proposal} what="what would follow">
        {(shown) => <Proposal proposal={shown} />}
      </Loaded>
    </Dialog>
  );
}
