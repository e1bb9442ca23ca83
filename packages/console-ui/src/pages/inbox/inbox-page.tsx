import type { InboxItem } from '@kascade/operations';
import { CircleCheck, EyeOff, SearchX } from 'lucide-react';
import { Loaded } from '../../server/loaded.tsx';
import { useLive } from '../../server/use-live.ts';
import { useConsoleState, useSeesAll } from '../../shell/console-state.ts';
import { Checkbox, Search, Select } from '../../ui/fields.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { useFirst } from '../../ui/show-more.tsx';
import { useAddress } from '../../ui/use-address.ts';
import { number } from '../../ui/words.ts';
import { SelectionBar } from './selection-bar.tsx';
import { TenantCard } from './tenant-card.tsx';
import { useSelection } from './use-selection.ts';
import './inbox.css';

const statusOptions = [
  { value: '', text: 'Held and scheduled' },
  { value: 'held', text: 'Held' },
  { value: 'scheduled', text: 'Scheduled' },
];

/** The items come most urgent first, and so do their tenants. */
function byTenant(items: InboxItem[]): [tenant: string, items: InboxItem[]][] {
  const groups = new Map(items.map(({ tenant }) => [tenant, [] as InboxItem[]]));
  for (const item of items) groups.get(item.tenant)?.push(item);
  return [...groups];
}

function Items({ items }: { items: InboxItem[] }) {
  const { readOnly } = useConsoleState();
  const selection = useSelection(items);
  const { shown, more } = useFirst(byTenant(items), 20);
  return (
    <>
      {!readOnly && (
        <div className="inbox-all">
          <Checkbox checked={selection.stateOf(items)} onChange={(on) => selection.set(items, on)}>
            Select all {number(items.length)}
          </Checkbox>
        </div>
      )}
      {shown.map(([tenant, own]) => (
        <TenantCard key={tenant} tenant={tenant} items={own} selection={readOnly ? undefined : selection} />
      ))}
      {more}
      {selection.items.length > 0 && <SelectionBar selection={selection} />}
    </>
  );
}

function Nothing({ filtered }: { filtered: boolean }) {
  if (!useSeesAll()) {
    return (
      <Empty icon={EyeOff} title="Nothing to show">
        There may be holds among the objects that cannot be seen.
      </Empty>
    );
  }
  return filtered ? (
    <Empty icon={SearchX} title="Nothing matches">
      Change the search, or the filter.
    </Empty>
  ) : (
    <Empty icon={CircleCheck} title="Nothing waits for an answer">
      Held steps and scheduled deletions appear here by themselves.
    </Empty>
  );
}

export function InboxPage() {
  const [filters, setFilters] = useAddress(['search', 'status']);
  const inbox = useLive('inbox', filters);
  const controls = (
    <search className="filters">
      <Search value={filters.search} onChange={(search) => setFilters({ search })} />
      <Select
        label="Status"
        value={filters.status}
        options={statusOptions}
        onChange={(status) => setFilters({ status })}
      />
    </search>
  );
  const filtered = Boolean(filters.search || filters.status);
  return (
    <Page title="Inbox" lead="Held steps and scheduled deletions, by tenant">
      {controls}
      <Loaded query={inbox} what="the inbox">
        {(items) => (items.length > 0 ? <Items items={items} /> : <Nothing filtered={filtered} />)}
      </Loaded>
    </Page>
  );
}
