import { FateTree } from '../../objects/fate-tree.tsx';
import { Loaded } from '../../server/loaded.tsx';
import { SLOW_MS, useLive } from '../../server/use-live.ts';
import { Card } from '../../ui/card.tsx';
import { Warnings } from '../../ui/notice.tsx';
import { capitalized } from '../../ui/words.ts';
import type { Found } from './summary.tsx';

export function FateCard({ explanation, version }: Pick<Found, 'explanation' | 'version'>) {
  const { object, source, onDelete } = explanation;
  const query = useLive('fate', { object, version }, SLOW_MS);
  const propagation = onDelete.effectivePropagation;
  return (
    <Card
      title={source === 'present' ? 'If the source were deleted' : 'What goes, and what stays'}
      aside={propagation && <span className="muted small">Propagation: {propagation}</span>}
    >
      <Loaded query={query} what="its dependents">
        {({ fate, warnings }) => (
          <>
            {fate && <FateTree root={fate} />}
            {source === 'present' && <p className="muted small">{capitalized(onDelete.reason)}.</p>}
            <Warnings warnings={warnings} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
