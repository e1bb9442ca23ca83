import { toBytes, toText } from './bytes.ts';
import { TemplateError } from './errors.ts';
import { execute } from './execute.ts';
import type { Meter } from './meter.ts';
import { parse } from './parse.ts';
import type { Value } from './values.ts';

const MAX_TEMPLATE_LENGTH = 16_384;

/** Throws a {@link TemplateError}, whose cause is a LimitError if the meter ran out. */
export type Template = (dot: Value, meter: Meter) => string;

/** Throws a {@link TemplateError} for bad syntax or an unknown function. `missing` is what an absent value prints. */
export function compileTemplate(source: string, missing = '<no value>'): Template {
  if (source.length > MAX_TEMPLATE_LENGTH) {
    throw new TemplateError(`the limit of ${MAX_TEMPLATE_LENGTH} characters is exceeded`, MAX_TEMPLATE_LENGTH);
  }
  const program = parse(source);
  return (dot, meter) => toText(execute(program, dot, meter, toBytes(missing)));
}
