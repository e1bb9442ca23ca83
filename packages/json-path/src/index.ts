export { asBool, asFloat, asInt, asText } from './convert.ts';
export { encode, entriesOf, fieldOf, isList, isObject, type Json, type JsonObject, toPlain } from './json.ts';
export { PathError } from './parse.ts';
export { Path } from './path.ts';
