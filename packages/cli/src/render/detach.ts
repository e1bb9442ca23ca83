import type { DetachReport } from '@kascade/operations';
import { colour } from '../output.ts';
import { counted } from '../wording.ts';
import { line, paragraphs, section } from './layout.ts';

const MAX_LINES = 20;

export function renderDetach({ sets, released, copies, unreached }: DetachReport): string {
  if (sets.length === 0)
    return 'There is no CopySet, and so no kind to look for finalizers on. Check --agent-namespace.';
  const names = (chosen: typeof sets) => line(chosen.map(({ name }) => name).join(', '));
  const kept = sets.filter((set) => !set.released);
  const more = unreached.length > MAX_LINES ? [`and ${unreached.length - MAX_LINES} more, which -o json lists`] : [];
  return paragraphs(
    [
      `Suspended ${counted(sets.length, 'set')}: ${names(sets)}.`,
      `Released ${counted(released, 'source')}, and kept ${counted(copies, 'copy', 'copies')}.`,
      ...(kept.length > 0 ? [`These sets keep their finalizer for now: ${names(kept)}.`] : []),
    ].join('\n'),
    section('Not reached', [...unreached.slice(0, MAX_LINES).map(line), ...more].join('\n')),
    unreached.length > 0
      ? `${colour.red('Not fully detached.')} Put that right, and run kascade detach again.`
      : `${colour.green('Detached.')} The agent can be uninstalled.`,
  );
}
