import { useState } from 'react';
import { NoSets } from '../../objects/no-sets.tsx';
import { useChosenSet } from '../../objects/use-chosen-set.tsx';
import { Loaded } from '../../server/loaded.tsx';
import { useOnce } from '../../server/use-live.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Page } from '../../ui/page.tsx';
import { useAddress } from '../../ui/use-address.ts';
import { useSettled } from '../../ui/use-settled.ts';
import { YamlEditor } from '../../ui/yaml-editor.tsx';
import { Verdicts } from './verdicts.tsx';

const TYPING_MS = 700;

function Workbench({ original, onReset }: { original: string; onReset(): void }) {
  const [text, setText] = useState(original);
  const draft = useSettled(text, TYPING_MS);
  const buttons = (
    <>
      <Button small disabled={text === original} onClick={onReset}>
        Reset
      </Button>
      <Button small onClick={() => navigator.clipboard.writeText(text)}>
        Copy
      </Button>
    </>
  );
  return (
    <>
      <Card title="Draft" aside={buttons} flush>
        <YamlEditor label="The set's YAML" initialText={original} onChange={setText} />
      </Card>
      <Verdicts draft={draft} edited={draft !== original} />
    </>
  );
}

function Draft({ set, onReset }: { set: string; onReset(): void }) {
  return (
    <Loaded query={useOnce('setYaml', { set })} what="the set">
      {({ yaml }) => <Workbench original={yaml} onReset={onReset} />}
    </Loaded>
  );
}

export function WhatIfPage() {
  const [address, change] = useAddress(['set']);
  const { set, menu } = useChosenSet(address.set, (chosen) => change({ set: chosen }));
  const [resets, setResets] = useState(0);
  return (
    <Page title="What if" lead="Try a change to a set. Nothing is applied" actions={menu}>
      {set ? <Draft key={`${set} ${resets}`} set={set} onReset={() => setResets(resets + 1)} /> : <NoSets />}
    </Page>
  );
}
