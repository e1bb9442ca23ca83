import { Boxes, EyeOff, SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { Loaded } from '../../server/loaded.tsx';
import { useLive } from '../../server/use-live.ts';
import { useSeesAll } from '../../shell/console-state.ts';
import { Search, Select } from '../../ui/fields.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { useAddress } from '../../ui/use-address.ts';
import { counted, number } from '../../ui/words.ts';
import { ObjectTable } from './object-table.tsx';

const menus = [
  { name: 'set', label: 'Set', all: 'All sets' },
  { name: 'tenant', label: 'Tenant', all: 'All tenants' },
  { name: 'kind', label: 'Kind', all: 'All kinds' },
  { name: 'status', label: 'Status', all: 'All statuses' },
] as const;

function Nothing({ total }: { total: number }) {
  if (!useSeesAll()) {
    return (
      <Empty icon={EyeOff} title="Nothing to show">
        There may be objects that cannot be seen.
      </Empty>
    );
  }
  return total > 0 ? (
    <Empty icon={SearchX} title="No object matches">
      <Link to="/objects">Clear the search and the filters</Link>
    </Empty>
  ) : (
    <Empty icon={Boxes} title="No objects">
      Objects appear here once a CopySet selects them on the source.
    </Empty>
  );
}

export function ObjectsPage() {
  const [filters, setFilters] = useAddress(['search', 'set', 'tenant', 'kind', 'status']);
  const summary = useLive('objectSummary', filters);
  const { matching = 0, total = 0, unnamedFailures = 0, facets } = summary.data ?? {};
  const lead = `${matching < total ? `${number(matching)} of ` : ''}${counted(total, 'object')}`;
  return (
    <Page title="Objects" lead={summary.data && <span role="status">{lead}</span>}>
      <search className="filters">
        <Search value={filters.search} onChange={(search) => setFilters({ search })} />
        {menus.map(({ name, label, all }) => (
          <Select
            key={name}
            label={label}
            value={filters[name]}
            options={[{ value: '', text: all }, ...(facets?.[name] ?? []).map((value) => ({ value, text: value }))]}
            onChange={(value) => setFilters({ [name]: value })}
          />
        ))}
      </search>
      {unnamedFailures > 0 && (
        <Notice tone="warning" title={`${counted(unnamedFailures, 'more object is', 'more objects are')} failing`}>
          A set's status names only the first few, and the rest cannot be told from objects that are on their way. Look
          among the pending and the deleting ones.
        </Notice>
      )}
      <Loaded query={summary} what="the objects">
        {() => (matching > 0 ? <ObjectTable filters={filters} count={matching} /> : <Nothing total={total} />)}
      </Loaded>
    </Page>
  );
}
