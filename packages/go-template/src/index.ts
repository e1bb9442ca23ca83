export { toBytes, toText, trimSpace } from './bytes.ts';
export { TemplateError, ValueError } from './errors.ts';
export { fn } from './functions/signature.ts';
export { LimitError, Meter } from './meter.ts';
export { Regex } from './regex.ts';
export { compileTemplate, type Template } from './template.ts';
export { Dict, fromJson, Int, List, Struct, type Value } from './values.ts';
