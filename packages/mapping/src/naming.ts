import { createHash } from 'node:crypto';
import type { Compiler, Expression } from './compiler.ts';
import { asJson, type MappedObject, type Workspace, workspaceFields } from './objects.ts';

export type Pattern = Expression<{ object: MappedObject; workspace: Workspace }, string>;

const PLACEHOLDER = /\$remote(?:ClusterName|(Namespace|Name)(Hash)?)/g;
const shortHash = (text: string) => createHash('sha1').update(text).digest('hex').slice(0, 20);

/** A template if it has `{{`, and else a text with api-syncagent's `$` placeholders. An empty pattern is none. */
export async function compilePattern(compiler: Compiler, field: string, pattern = ''): Promise<Pattern | undefined> {
  if (!pattern) return undefined;
  if (pattern.includes('{{')) {
    const render = await compiler.template(field, pattern);
    return ({ object, workspace }, meter) => render({ Object: asJson(object), ...workspaceFields(workspace) }, meter);
  }
  return ({ object: { metadata }, workspace }) =>
    pattern.trim().replace(PLACEHOLDER, (_, part?: string, hash?: string) => {
      if (!part) return workspace.name;
      const text = part === 'Name' ? metadata.name : (metadata.namespace ?? '');
      return hash ? shortHash(text) : text;
    });
}
