import type { OptionName, Settings } from '@kascade/api';
import { formatOrigin } from './settings.ts';

/** From the most permissive to the strictest. `off` can be turned on by a request; `never` cannot. */
const answers = ['on', 'confirm', 'off', 'never'] as const;

export interface Permission {
  answer: (typeof answers)[number];
  /** The setting that gave the answer, for people. */
  because: string;
}

export interface Occasion {
  requested: boolean;
  /** How the server refused the update, if it did. */
  refusal?: 'immutable' | 'other';
}

/** The table of option values. */
export function permit(settings: Settings, name: OptionName, { requested, refusal }: Occasion): Permission {
  const setting = settings[name];
  const onIf = (condition: boolean) => (condition ? 'on' : 'off');
  const answer = (
    {
      always: 'on',
      never: 'never',
      confirm: 'confirm',
      'if-requested': onIf(requested),
      'if-immutable-fields-updated': onIf(refusal === 'immutable'),
      'if-apply-failed-for-any-reason': onIf(refusal !== undefined),
    } as const
  )[setting.value];
  return {
    answer: setting.unreadable && answer === 'on' ? 'confirm' : answer,
    because: `${name}=${setting.value} (${formatOrigin(setting)})`,
  };
}

/** For a step that needs several permissions: the strictest wins, and the first of equals gives the reason. */
export const strictest = (first: Permission, ...others: Permission[]): Permission =>
  others.reduce((a, b) => (answers.indexOf(b.answer) > answers.indexOf(a.answer) ? b : a), first);

export const isAllowed = ({ answer }: Permission): boolean => answer === 'on' || answer === 'confirm';
