import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import holdSet from '../../../../examples/hold/set.yaml';
import holdSources from '../../../../examples/hold/sources.yaml';
import immutableChanged from '../../../../examples/immutable/changed.yaml';
import immutableSet from '../../../../examples/immutable/set.yaml';
import immutableSources from '../../../../examples/immutable/sources.yaml';
import propagationSet from '../../../../examples/propagation/set.yaml';
import propagationSources from '../../../../examples/propagation/sources.yaml';
import propagationWhatIf from '../../../../examples/propagation/what-if.yaml';
import rulesSet from '../../../../examples/rules/set.yaml';
import rulesSources from '../../../../examples/rules/sources.yaml';
import undoSet from '../../../../examples/undo/set.yaml';
import undoSources from '../../../../examples/undo/sources.yaml';

const files = {
  'propagation/set.yaml': propagationSet,
  'propagation/sources.yaml': propagationSources,
  'propagation/what-if.yaml': propagationWhatIf,
  'rules/set.yaml': rulesSet,
  'rules/sources.yaml': rulesSources,
  'hold/set.yaml': holdSet,
  'hold/sources.yaml': holdSources,
  'undo/set.yaml': undoSet,
  'undo/sources.yaml': undoSources,
  'immutable/set.yaml': immutableSet,
  'immutable/sources.yaml': immutableSources,
  'immutable/changed.yaml': immutableChanged,
};

/** Puts the examples that the tour applies under `dir/examples`. */
export function writeExamples(dir: string): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(dir, 'examples', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
