import Table from 'cli-table3';
import { Option } from 'commander';
import picocolors from 'picocolors';

/** Colour only on a terminal. */
export const colour = picocolors.createColors(process.stdout.isTTY === true && !process.env.NO_COLOR);

export interface OutputFlags {
  output: 'table' | 'json';
}
export const outputFlag = () =>
  new Option('-o, --output <format>', 'how to print').choices(['table', 'json']).default('table').env('KASCADE_OUTPUT');

/** Text that a tenant or a server wrote, with its control characters spelled out so that it cannot drive a terminal. */
export const printable = (text: string): string =>
  text.replace(
    /[^\P{Cc}\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

const borders =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';

/** Aligned columns in the manner of kubectl. Pass cells through {@link printable} before colouring them. */
export function table(head: string[], rows: (string | number)[][]): string {
  const chars = { ...Object.fromEntries(borders.split(' ').map((name) => [name, ''])), middle: '  ' };
  const drawn = new Table({
    head: head.map((it) => colour.bold(it)),
    chars,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) drawn.push(row);
  return drawn.toString().replace(/ +$/gm, '');
}

/** Prints a command's result as JSON, or as `render` draws it. */
export function print<Result>({ output }: OutputFlags, result: Result, render: (result: Result) => string): void {
  console.log(output === 'json' ? JSON.stringify(result, undefined, 2) : render(result));
}

/** One line on stderr that is rewritten on a terminal, and repeated every few seconds elsewhere. */
export function progress(): { update(text: string): void; done(): void } {
  const { isTTY } = process.stderr;
  let shownAt = Date.now();
  return {
    update(text) {
      if (Date.now() - shownAt < (isTTY ? 100 : 2000)) return;
      shownAt = Date.now();
      process.stderr.write(isTTY ? `\r\x1b[K${printable(text)}` : `${printable(text)}\n`);
    },
    done: () => void (isTTY && process.stderr.write('\r\x1b[K')),
  };
}
