import type { MutationStep } from '@kascade/api/mapping';
import type { Json } from '@kascade/json-path';
import type { Compiler, Expression } from './compiler.ts';
import { asJson, type MappedObject } from './objects.ts';
import { ProblemError } from './problem.ts';

export interface StepInput {
  /** What is at the step's path. */
  value: Json | undefined;
  self: Json;
  other: Json;
}

interface Step {
  apply: Expression<Omit<StepInput, 'value'>, Json>;
  /** Absent for a step that only removes. */
  write?: Expression<{ document: Json; value: Json }, Json>;
}

/** No object has this value. */
const WRITTEN = '\0written';

export interface Mutation {
  /** `other` is asked for only if a step may read it. */
  apply: Expression<{ self: MappedObject; other: () => MappedObject | undefined }, MappedObject>;
  /** An object with a mark in place of each value that a step writes, so that a comparison tells which those are. */
  markWritten: Expression<MappedObject, unknown>;
  readsOther: boolean;
}

async function compileStep(compiler: Compiler, field: string, step: MutationStep): Promise<Step> {
  const writing = async (at: string, path: string, compute: Expression<StepInput, Json>): Promise<Step> => {
    const read = await compiler.reader(`${at}.path`, path);
    const write = await compiler.writer(`${at}.path`, path);
    return {
      write,
      apply: ({ self, other }, meter) =>
        write({ document: self, value: compute({ value: read(self, meter), self, other }, meter) }, meter),
    };
  };
  const { regex, template, cel } = step;
  if (regex) {
    const replace = await compiler.replacer(`${field}.regex`, regex);
    return writing(`${field}.regex`, regex.path, ({ value }, meter) => replace(value, meter));
  }
  if (template) {
    const render = await compiler.mutationTemplate(`${field}.template.template`, template.template);
    return writing(`${field}.template`, template.path, render);
  }
  if (cel) return writing(`${field}.cel`, cel.path, await compiler.cel(`${field}.cel.expression`, cel.expression));
  const remove = await compiler.deleter(`${field}.delete.path`, step.delete?.path ?? '');
  return { apply: ({ self }, meter) => remove(self, meter) };
}

/** A template reaches the other object by its name, or through the whole context: a bare `.` or `$`. */
const mayReadOther = ({ cel, template }: MutationStep) =>
  /\bother\b/.test(cel?.expression ?? '') || /RemoteObject|[\s({][.$][\s|)}]/.test(template?.template ?? '');

function hasIdentity(json: Json): boolean {
  const { name, namespace = '' } = (json as Partial<MappedObject>).metadata ?? {};
  return typeof name === 'string' && typeof namespace === 'string';
}

export async function compileMutation(
  compiler: Compiler,
  field: string,
  specs: MutationStep[] = [],
): Promise<Mutation> {
  const steps: Step[] = [];
  for (const [index, spec] of specs.entries()) steps.push(await compileStep(compiler, `${field}[${index}]`, spec));
  const readsOther = specs.some(mayReadOther);
  return {
    readsOther,
    markWritten: (object, meter) =>
      steps.reduce((document, { write }) => write?.({ document, value: WRITTEN }, meter) ?? document, asJson(object)),
    apply: (input, meter) => {
      const other = asJson(readsOther ? input.other() : undefined);
      const result = steps.reduce((self, step) => step.apply({ self, other }, meter), asJson(input.self));
      if (hasIdentity(result)) return result as MappedObject;
      const message = 'metadata.name and metadata.namespace must stay strings';
      throw new ProblemError({ code: 'BadResult', field, message });
    },
  };
}
