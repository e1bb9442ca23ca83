import { groupOf, type RuleSelector } from '@kascade/api';
import type { About, Narrowing } from '@kascade/operations';
import { shellWord } from '@kascade/sandbox';
import { oneLine } from '../wording.ts';

/** A command to paste into a shell. Tenants choose some of its words. */
export const commandLine = (...words: string[]): string => oneLine(['kascade', ...words].map(shellWord).join(' '));

const option = (flag: string, value: string | undefined) => (value ? [flag, value] : []);

export const narrowedTo = ({ namespace, workspace, kind }: Narrowing): string[] => [
  ...option('-n', namespace),
  ...option('--workspace', workspace),
  ...option('--kind', kind),
];

/**
 * The arguments that name one object. The kind has its group, since two groups can have a kind of one name, and the
 * workspace its cluster name, since a path can pass to another tenant.
 */
export function argumentsOf({ object: { apiVersion, kind, namespace, workspace, name } }: About): string[] {
  const qualified = [kind.toLowerCase(), groupOf(apiVersion)].filter(Boolean).join('.');
  return [`${qualified}/${name}`, ...narrowedTo({ namespace, workspace })];
}

/** Links a retained copy to its source again, and reaches no other object. */
export const adoptCommand = (set: string, { object }: About): string =>
  commandLine('sync', set, '--adopt', ...narrowedTo(object), '--name', object.name);

/** One `approve` for each tenant that a request names. */
export function approveCommands(set: string, selector: RuleSelector = {}): string[] {
  const each = (values: string[] | undefined) => values ?? [undefined];
  const kind = selector.resourceTypes?.length === 1 ? selector.resourceTypes[0] : undefined;
  return each(selector.workspaces).flatMap((workspace) =>
    each(selector.namespaces).map((namespace) =>
      commandLine('approve', '--set', set, '--all', ...narrowedTo({ workspace, namespace, kind })),
    ),
  );
}
