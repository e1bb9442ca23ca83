import { finalizerOf } from '@kascade/api';
import type { ReasonedStep } from '../case.ts';
import { because } from '../reasons.ts';
import { leave, type Removal } from '../staying.ts';

/** `waitForFinalizers`: the copy stays while another controller, such as a backup's, has work to do on the deleted source. */
export function awaitFinalizers(removal: Removal): ReasonedStep | undefined {
  const { facts, configuration, cause } = removal;
  const awaited = configuration.set?.spec.garbageCollect?.waitForFinalizers ?? [];
  const present = facts.source?.deletedAt ? facts.source.finalizers : [];
  const finalizer = present?.find((it) => awaited.includes(it) && it !== finalizerOf(configuration.agent));
  return finalizer ? leave(removal, because('awaits-finalizer', cause, finalizer)) : undefined;
}
