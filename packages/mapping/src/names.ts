import { groupOf, type KindRef } from '@kascade/api';
import { ProblemError } from './problem.ts';

interface Form {
  maxLength: number;
  pattern: RegExp;
  advice: string;
}

const LABEL = '[a-z0-9](?:[a-z0-9-]*[a-z0-9])?';
const SUBDOMAIN = `${LABEL}(?:\\.${LABEL})*`;
const LABEL_VALUE = '[A-Za-z0-9](?:[\\w.-]{0,61}[A-Za-z0-9])?';
const whole = (pattern: string) => new RegExp(`^${pattern}$`);

const forms = {
  namespace: { maxLength: 63, pattern: whole(LABEL), advice: 'lower-case letters, digits and inner dashes' },
  name: { maxLength: 253, pattern: whole(SUBDOMAIN), advice: 'lower-case letters, digits, and inner dashes and dots' },
  'path segment': { maxLength: 253, pattern: /^(?!\.\.?$)[^/%\p{C}]+$/u, advice: 'characters, none of them / or %' },
  'label key': {
    maxLength: 317,
    pattern: whole(`(?:${SUBDOMAIN}/)?${LABEL_VALUE}`),
    advice: 'characters, as in example.com/key',
  },
  'label value': { maxLength: 63, pattern: whole(`(?:${LABEL_VALUE})?`), advice: 'letters, digits and inner - _ .' },
} satisfies Record<string, Form>;
export type NameForm = keyof typeof forms;

/** The built-in groups with names such as `system:viewer`. */
const LENIENT_GROUPS = [
  'rbac.authorization.k8s.io',
  'certificates.k8s.io',
  'apiregistration.k8s.io',
  'networking.k8s.io',
];

export function nameFormOf({ apiVersion, kind }: KindRef): NameForm {
  if (apiVersion === 'v1' && kind === 'Namespace') return 'namespace';
  return LENIENT_GROUPS.includes(groupOf(apiVersion)) ? 'path segment' : 'name';
}

const SHOWN_LENGTH = 80;

/** A result goes into a URL or a selector, so it must be what it claims to be. It is never shortened or mended. */
export function checked(text: string, form: NameForm, field: string): string {
  const { maxLength, pattern, advice } = forms[form];
  if (text.length <= maxLength && pattern.test(text)) return text;
  const shown = JSON.stringify(text.slice(0, SHOWN_LENGTH).replace(/\p{C}/gu, '?'));
  const cut = text.length > SHOWN_LENGTH ? '...' : '';
  const message = `${shown}${cut} is not a valid ${form}: it takes at most ${maxLength} ${advice}`;
  throw new ProblemError({ code: 'BadResult', field, message });
}

/** Whether a pattern has this text as it is, as all that stands outside or between its actions. */
export const spellsOut = (pattern: string | undefined, text: string): boolean =>
  text !== '' && (pattern ?? '').split(/\{\{.*?\}\}/s).some((literal) => literal.trim() === text);
