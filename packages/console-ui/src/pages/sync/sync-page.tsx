import type { SyncRequestSpec } from '@kascade/api';
import { useState } from 'react';
import { NoSets } from '../../objects/no-sets.tsx';
import { useChosenSet } from '../../objects/use-chosen-set.tsx';
import { useCanWrite, useConsoleState } from '../../shell/console-state.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import { Page } from '../../ui/page.tsx';
import { useAddress } from '../../ui/use-address.ts';
import { capitalized } from '../../ui/words.ts';
import { DryRun } from './dry-run.tsx';
import { Progress } from './progress.tsx';
import { SyncDialog } from './sync-dialog.tsx';
import './sync.css';

const options = [
  { name: 'prune', meaning: 'Delete strays.' },
  { name: 'replace', meaning: 'Update by PUT, which drops fields that others have added.' },
  { name: 'force', meaning: 'Re-create a copy whose update is refused. With Replace, without trying one.' },
  { name: 'adopt', meaning: "Take over retained copies, and objects that stand in a copy's place." },
] as const;

export function SyncPage() {
  const [address, change] = useAddress(['set', 'request', ...options.map(({ name }) => name)]);
  const { set, menu } = useChosenSet(address.set, (chosen) => change({ set: chosen, request: '' }));
  const [asking, setAsking] = useState(false);
  const { readOnly } = useConsoleState();
  const canWrite = useCanWrite();
  const page = { title: 'Sync', lead: 'Bring what is out of sync in a set into line, once' };
  if (!set)
    return (
      <Page {...page}>
        <NoSets />
      </Page>
    );

  const spec: SyncRequestSpec = {
    set,
    ...Object.fromEntries(options.map(({ name }) => [name, address[name] === 'true'])),
  };
  const started = (request: string) => {
    setAsking(false);
    change({ set, request });
  };
  return (
    <Page {...page} actions={menu}>
      {address.request && <Progress key={address.request} request={address.request} />}
      <div className="columns sync-columns">
        <Card title="Options">
          {options.map(({ name, meaning }) => (
            <Checkbox key={name} checked={spec[name] === true} onChange={(on) => change({ [name]: on ? 'true' : '' })}>
              <strong>{capitalized(name)}</strong>
              <span className="sync-meaning muted small">{meaning}</span>
            </Checkbox>
          ))}
          {!readOnly && (
            <Button variant="primary" disabled={!canWrite} onClick={() => setAsking(true)}>
              Sync…
            </Button>
          )}
        </Card>
        <DryRun spec={spec} />
      </div>
      {asking && <SyncDialog spec={spec} onStarted={started} onClose={() => setAsking(false)} />}
    </Page>
  );
}
