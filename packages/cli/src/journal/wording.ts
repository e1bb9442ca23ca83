import { formatObject, type ObjectRef } from '@kascade/api';
import { printable } from '../output.ts';

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** Recorded text on one line, so that it cannot pass for a line of the output's own. */
export const oneLine = (text: string): string => printable(text.replace(/\s*\n\s*/g, ' '));

/** A workspace goes by its path where that is known. */
export const nameOf = ({ object, workspacePath }: { object: ObjectRef; workspacePath?: string }): string =>
  oneLine(formatObject({ ...object, workspace: workspacePath ?? object.workspace }));
