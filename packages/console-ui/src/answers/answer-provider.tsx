import type { ObjectRef } from '@kascade/api';
import type { Answer } from '@kascade/operations';
import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import { useLocation } from 'react-router';
import { useCanWrite, useConsoleState } from '../shell/console-state.ts';
import { Button } from '../ui/button.tsx';
import { passFocusOn } from '../ui/pass-focus.ts';
import { Toast } from '../ui/toast.tsx';
import { AnswerDialog } from './answer-dialog.tsx';
import { wording } from './wording.ts';

export interface Question {
  answer: Answer;
  objects: ObjectRef[];
}

const AskContext = createContext<(question: Question) => void>(() => {});

/** Holds the dialog above the pages, so that it outlasts the row that opened it. */
export function AnswerProvider({ children }: { children: ReactNode }) {
  const [question, ask] = useState<Question>();
  const [done, setDone] = useState<string>();
  const { key: visit } = useLocation();
  // Following a link in the dialog closes it.
  useEffect(() => ask(undefined), [visit]);
  const close = (summary?: string) => {
    ask(undefined);
    setDone(summary);
  };
  return (
    <AskContext value={ask}>
      {children}
      {question && <AnswerDialog question={question} onClose={close} />}
      <Toast message={question ? undefined : done} />
    </AskContext>
  );
}

/** Opens the dialog. It does nothing by itself. */
export function AnswerButton({
  answer,
  objects,
  small,
  children,
}: Question & { small?: boolean; children?: ReactNode }) {
  const ask = use(AskContext);
  const canWrite = useCanWrite();
  if (useConsoleState().readOnly) return null;
  return (
    <Button ref={passFocusOn} small={small} disabled={!canWrite} onClick={() => ask({ answer, objects })}>
      {wording[answer].verb} {children}
    </Button>
  );
}
