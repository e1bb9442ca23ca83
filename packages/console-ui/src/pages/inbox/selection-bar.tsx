import type { Answer } from '@kascade/operations';
import { AnswerButton } from '../../answers/answer-provider.tsx';
import { wording } from '../../answers/wording.ts';
import { Button } from '../../ui/button.tsx';
import { number } from '../../ui/words.ts';
import type { Selection } from './use-selection.ts';

/** Offers each answer for those of the selected items that it fits. */
export function SelectionBar({ selection }: { selection: Selection }) {
  const { items } = selection;
  const offers = (Object.keys(wording) as Answer[])
    .map((answer) => ({ answer, objects: items.filter((it) => it.answers.includes(answer)).map((it) => it.object) }))
    .filter(({ objects }) => objects.length > 0);
  return (
    <section className="selection-bar cluster" aria-label="Selection">
      <strong>{number(items.length)} selected</strong>
      <Button variant="quiet" small onClick={() => selection.set(items, false)}>
        Clear
      </Button>
      <div className="cluster">
        {offers.map(({ answer, objects }) => (
          <AnswerButton key={answer} answer={answer} objects={objects}>
            <span className="muted">{number(objects.length)}</span>
          </AnswerButton>
        ))}
      </div>
    </section>
  );
}
