import {
  type ColumnDef,
  createSortedRowModel,
  type Header,
  type RowData,
  rowSortingFeature,
  sortFn_alphanumeric,
  tableFeatures,
  useTable,
} from '@tanstack/react-table';
import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFirst } from './show-more.tsx';
import './data-table.css';

const features = tableFeatures({ rowSortingFeature, sortedRowModel: createSortedRowModel() });

export type Column<Row extends RowData> = ColumnDef<typeof features, Row>;

/** With `sortBy`, its heading sorts the table. Keep columns outside of components, so that they stay the same. */
export function column<Row extends RowData>(
  heading: string,
  cell: (row: Row) => ReactNode,
  sortBy?: (row: Row) => string,
): Column<Row> {
  return {
    id: heading,
    cell: ({ row }) => cell(row.original),
    ...(sortBy && { accessorFn: sortBy, sortFn: sortFn_alphanumeric }),
  };
}

function Heading<Row extends RowData>({ column }: Pick<Header<typeof features, Row>, 'column'>) {
  if (!column.getCanSort()) return <th>{column.id}</th>;
  const order = column.getIsSorted();
  return (
    <th aria-sort={order ? `${order}ending` : undefined}>
      <button type="button" onClick={column.getToggleSortingHandler()}>
        {column.id}
        {order === 'asc' && <ArrowUp size={12} />}
        {order === 'desc' && <ArrowDown size={12} />}
      </button>
    </th>
  );
}

interface Props<Row extends RowData> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** Its cells are short enough to stay columns on a phone. */
  short?: boolean;
}

export function DataTable<Row extends RowData>({ label, columns, rows, short }: Props<Row>) {
  const table = useTable({ features, columns, data: rows });
  const { shown, more } = useFirst(table.getRowModel().rows, 25);
  return (
    <div>
      <table className="data-table" aria-label={label} data-short={short}>
        <thead>
          <tr>
            {table.getAllColumns().map((it) => (
              <Heading key={it.id} column={it} />
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={row.id}>
              {row.getAllCells().map((cell) => (
                <td key={cell.id}>
                  <table.FlexRender cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}
