import { formatObject, formatPlace, type ObjectRef, type Place } from '@kascade/api';
import { printable } from './output.ts';

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`;

export const copies = ({ length }: unknown[]): string => counted(length, 'copy', 'copies');

/** Others' words, safe for a terminal and on one line, so that they cannot pass for a line of the output's own. */
export const oneLine = (text: string): string => printable(text.replace(/\s*\n\s*/g, ' '));

/** A workspace goes by its path where that is known. */
export const nameOf = ({ object, workspacePath }: { object: ObjectRef; workspacePath?: string }): string =>
  oneLine(formatObject({ ...object, workspace: workspacePath ?? object.workspace }));

/** A place on the service cluster, with its kind if that is not the source's. */
export const formatCopy = (place: Place): string => `${place.as ? `${place.as.kind} ` : ''}${formatPlace(place)}`;
