/** What draws as nothing, or turns the text around it: `prod\u202egnitset` would read as `prodtesting`. */
const UNSEEN = /[^\P{Cc}\n]|[\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]/gu;
/** No script needs so many marks on one letter, and they would be drawn across the rows above. */
const PILED = /\p{M}{5,}/gu;

const spellOut = (characters: string) =>
  characters
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

export const printable = (text: string): string => text.replace(UNSEEN, spellOut).replace(PILED, spellOut);

export const printableName = (name: string): string => printable(name).replace(/\n/g, spellOut);

/**
 * For `JSON.parse`, so that no page can forget it. What goes back to the console stays as it is: a set's YAML, and the
 * name in a reference to an object, which is drawn with {@link printableName}.
 */
export function revivePrintable(this: object, key: string, value: unknown): unknown {
  const goesBack = key === 'yaml' || (key === 'name' && 'apiVersion' in this);
  return typeof value === 'string' && !goesBack ? printable(value) : value;
}
