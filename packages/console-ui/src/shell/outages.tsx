import { KeyRound } from 'lucide-react';
import type { CallError } from '../server/request.ts';
import { Notice } from '../ui/notice.tsx';
import { Empty } from '../ui/placeholder.tsx';
import { Age } from '../ui/time.tsx';
import { capitalized } from '../ui/words.ts';

export function SignedOut() {
  return (
    <Empty icon={KeyRound} title="This browser has no session">
      Open the latest address that <code>kascade console</code> printed. Each address works once, and a new one is
      printed when it has been used.
    </Empty>
  );
}

/** `lastAnswerAt` is 0 if there has been none. */
export function Disconnected({ error, lastAnswerAt }: { error: CallError; lastAnswerAt: number }) {
  return (
    <Notice tone="danger" title={capitalized(error.message)}>
      {lastAnswerAt > 0 && (
        <span aria-live="off">
          What you see is <Age since={new Date(lastAnswerAt).toISOString()} /> old.{' '}
        </span>
      )}
      If <code>kascade console</code> has stopped, start it again and open the address that it prints.
    </Notice>
  );
}

const MAX_PROBLEMS = 3;

export function Incomplete({ problems, blind }: { problems: string[]; blind: boolean }) {
  const title = blind
    ? 'The clusters cannot be read'
    : 'Some objects cannot be seen, so lists and counts are incomplete';
  return (
    <Notice tone={blind ? 'danger' : 'warning'} title={title}>
      {problems.slice(0, MAX_PROBLEMS).map((problem) => (
        <p key={problem}>{capitalized(problem)}</p>
      ))}
      {problems.length > MAX_PROBLEMS && <p>And {problems.length - MAX_PROBLEMS} more.</p>}
      <p className="muted">
        Check that your kubeconfigs reach both clusters, with the rights to list and watch. The console keeps trying.
      </p>
    </Notice>
  );
}
