import { createHash } from 'node:crypto';
import type { KubeObject } from '@kascade/kube';
import type { Recording } from './recording.ts';

/** What the id of a hold stood for in the release. */
interface HoldInput {
  targetUid: string;
  sourceUid?: string;
  step: string;
  sourceDigest?: string;
  propagation?: string;
  budget?: boolean;
}

/** The release's formula, frozen: it must not follow the one in packages/rules. */
function releasedHoldId({ targetUid, sourceUid, step, sourceDigest, propagation, budget }: HoldInput): string {
  const content = step === 'prune' || step === 'delete' ? undefined : sourceDigest;
  const text = JSON.stringify([targetUid, sourceUid, step, content, propagation, budget]);
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** Each recorded hold by its id, with the inputs that the Decision for it had. */
function recordedHolds({ service, streams }: Recording): Map<string, HoldInput> {
  const messages = streams.flatMap((stream) => stream.messages);
  const decisions = messages.filter(({ subject }) => subject.includes('.journal.decision.'));
  const holds = new Map<string, HoldInput>();
  for (const { metadata } of service) {
    const mark = metadata.annotations?.['kascade.dev/hold'];
    if (!mark) continue;
    const { id, step, propagation, budget } = JSON.parse(mark);
    const { source } = JSON.parse(decisions.find(({ text }) => text.includes(id))?.text ?? '').observation.facts;
    const input = {
      targetUid: metadata.uid,
      sourceUid: source?.uid,
      step,
      sourceDigest: source?.digest,
      propagation,
      budget,
    };
    if (releasedHoldId(input) !== id) throw new Error(`the frozen formula does not give the recorded hold id ${id}`);
    holds.set(id, input);
  }
  return holds;
}

/**
 * A server gives each restored object a new UID. This turns recorded values into those that the release would have
 * stored for the new UIDs. Digests of content stay as they were recorded.
 */
export class Identities {
  /** UIDs and hold ids, from the recorded to the restored. */
  readonly #restored = new Map<string, string>();

  constructor(recording: Recording, pairs: { recorded: KubeObject; created: KubeObject }[]) {
    for (const { recorded, created } of pairs) this.#restored.set(recorded.metadata.uid, created.metadata.uid);
    for (const [id, input] of recordedHolds(recording)) this.#restored.set(id, releasedHoldId(this.translate(input)));
  }

  translate<Value>(value: Value): Value {
    const text = [...this.#restored].reduce((all, [from, to]) => all.replaceAll(from, to), JSON.stringify(value));
    return JSON.parse(text);
  }
}
