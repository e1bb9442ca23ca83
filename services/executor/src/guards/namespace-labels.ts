import { sameJson } from '@kascade/api';
import { namespaceKind, pickLabels } from '@kascade/rules';
import { type Execution, StepError } from '../execution.ts';

/** A live source may have lost its copy by the labels of its Namespace. Throws unless those are what the Decision saw. */
export async function assertSameNamespaceLabels({ facts, source, verified }: Execution): Promise<void> {
  if (!facts.namespaceLabels || !facts.source || facts.source.deletedAt) return;
  const found = await source.get({ ...namespaceKind, name: facts.object.namespace }, { metadataOnly: true });
  const labels = found && pickLabels(found.metadata.labels, verified?.catalog.namespaceLabelKeys ?? []);
  if (!sameJson(labels, facts.namespaceLabels)) throw new StepError('SourceChanged');
}
