import { useState } from 'react';
import { Button } from './button.tsx';
import { number } from './words.ts';
import './show-more.css';

const STEP = 200;

/** The first few of a list that can be long, and a button for more while there are any. */
export function useFirst<Item>(items: readonly Item[], initially: number) {
  const [limit, setLimit] = useState(initially);
  const left = items.length - limit;
  const more = left > 0 && (
    <div className="show-more">
      <Button variant="quiet" small onClick={() => setLimit(limit + STEP)}>
        {left > STEP ? `Show ${STEP} more of ${number(left)}` : `Show ${left} more`}
      </Button>
    </div>
  );
  return { shown: items.slice(0, limit), more };
}
