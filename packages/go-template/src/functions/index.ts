import { arithmetic } from './arithmetic.ts';
import { builtins } from './builtins.ts';
import { defaults } from './defaults.ts';
import { dictionaries } from './dictionaries.ts';
import { encodings } from './encodings.ts';
import { json } from './json.ts';
import { letterCase } from './letter-case.ts';
import { lists } from './lists.ts';
import { paths } from './paths.ts';
import { patterns } from './patterns.ts';
import type { TemplateFunction } from './signature.ts';
import { strings } from './strings.ts';

/** All that a template can call. Nothing here reads a clock, randomness, the environment or the network. */
export const functions: ReadonlyMap<string, TemplateFunction> = new Map(
  [builtins, strings, letterCase, patterns, paths, lists, dictionaries, defaults, json, encodings, arithmetic].flatMap(
    Object.entries,
  ),
);
