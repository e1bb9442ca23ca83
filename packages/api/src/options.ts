import { z } from 'zod';

export const optionNames = ['Prune', 'Delete', 'Replace', 'Force', 'Adopt'] as const;
export type OptionName = (typeof optionNames)[number];

export const plainValues = ['always', 'never', 'confirm', 'if-requested'] as const;
export const conditionalValues = ['if-immutable-fields-updated', 'if-apply-failed-for-any-reason'] as const;
export const OptionValue = z.enum([...plainValues, ...conditionalValues]);
export type OptionValue = z.infer<typeof OptionValue>;

export const Propagation = z.enum(['background', 'foreground', 'orphan', 'auto']);
export type Propagation = z.infer<typeof Propagation>;

const deprecatedValues = new Map<string, OptionValue>([
  ['true', 'always'],
  ['false', 'never'],
]);

/** Letter case and white space never matter in an option's name or value. */
export const fold = (text: string): string => text.replace(/\s/g, '').toLowerCase();

export const valuesOf = (option: OptionName): readonly OptionValue[] =>
  option === 'Replace' || option === 'Force' ? OptionValue.options : plainValues;

export type ParsedOption =
  | { outcome: 'read'; option: OptionName; value: OptionValue; deprecated: boolean }
  | { outcome: 'unreadable-value'; option: OptionName }
  | { outcome: 'unknown-option' };

/** Reads one `Name=value`. */
export function parseOption(entry: string): ParsedOption {
  const [name, ...rest] = fold(entry).split('=');
  const option = optionNames.find((candidate) => fold(candidate) === name);
  if (!option) return { outcome: 'unknown-option' };
  const text = rest.join('=');
  const value = deprecatedValues.get(text) ?? valuesOf(option).find((candidate) => candidate === text);
  if (!value) return { outcome: 'unreadable-value', option };
  return { outcome: 'read', option, value, deprecated: deprecatedValues.has(text) };
}

/** Every spelling that {@link parseOption} reads, folded, as a regular expression for the API server. */
export const optionPattern = `^(${optionNames
  .map((option) => `${fold(option)}=(${[...valuesOf(option), ...deprecatedValues.keys()].join('|')})`)
  .join('|')})$`;
