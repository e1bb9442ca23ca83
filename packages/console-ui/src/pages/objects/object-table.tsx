import type { ObjectFilters, ObjectRow } from '@kascade/operations';
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useState } from 'react';
import { ObjectLink, placeOf } from '../../objects/object-link.tsx';
import { fullNameOf } from '../../objects/object-name.tsx';
import { StatusBadge } from '../../objects/statuses.tsx';
import { useLive } from '../../server/use-live.ts';
import { capitalized } from '../../ui/words.ts';
import './object-table.css';

const ROW_PX = 52;
/** Rows are fetched in whole blocks, one to each side of those in view. */
const BLOCK = 100;

function Cells({ row }: { row: ObjectRow }) {
  return (
    <>
      <td>
        <ObjectLink object={row.object} />
        <div className="muted small" title={row.reason}>
          {row.reason ? capitalized(row.reason) : row.copy && `Copied as ${fullNameOf(row.copy)}`}
        </div>
      </td>
      <td>{placeOf(row)}</td>
      <td>{row.set}</td>
      <td>
        <StatusBadge status={row.status} />
      </td>
    </>
  );
}

/** Only the rows in view are drawn, and only those near them fetched, so its cost does not grow with `count`. */
export function ObjectTable({ filters, count }: { filters: ObjectFilters; count: number }) {
  const [body, setBody] = useState<HTMLElement | null>(null);
  const scrollMargin = body ? body.getBoundingClientRect().top + scrollY : 0;
  const virtualizer = useWindowVirtualizer({ count, estimateSize: () => ROW_PX, overscan: 8, scrollMargin });
  const inView = virtualizer.getVirtualItems();
  const offset = Math.max(0, Math.floor((inView[0]?.index ?? 0) / BLOCK) - 1) * BLOCK;
  const { data } = useLive('objects', { filters, offset, limit: 3 * BLOCK });

  return (
    <table className="object-table card" aria-label="Objects" aria-rowcount={count + 1}>
      <thead>
        <tr>
          <th>Object</th>
          <th>Tenant</th>
          <th>Set</th>
          <th>Status</th>
        </tr>
      </thead>
      <tbody ref={setBody} style={{ height: count * ROW_PX }}>
        {inView.map(({ index }) => {
          const row = data?.rows[index - data.offset];
          return (
            <tr key={index} aria-rowindex={index + 2} style={{ top: index * ROW_PX, height: ROW_PX }}>
              {row ? <Cells row={row} /> : <td className="muted">Loading…</td>}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
