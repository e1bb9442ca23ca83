import { compileTemplate, Dict, fromJson, type Meter, Struct, trimSpace, type Value } from '@kascade/go-template';
import type { Json } from '@kascade/json-path';
import type { StepInput } from '../mutation.ts';
import { pathResult } from './path-result.ts';

const contextOf = (fields: Record<string, Value>) => new Struct('the context', { fields });

/** An object that is absent is a nil map, whose fields are missing rather than an error. */
const toValue = (json: Json, meter: Meter) => fromJson(json, meter) ?? new Dict(null);

export function forNames(source: string) {
  const render = compileTemplate(source);
  return (context: Record<string, Json>, meter: Meter): string => {
    const fields = Object.entries(context).map(([name, json]) => [name, toValue(json, meter)]);
    return trimSpace(render(contextOf(Object.fromEntries(fields)), meter));
  };
}

/**
 * As in api-syncagent, a missing value prints nothing here, and `.LocalObject` is the object that is being mutated,
 * even where that is the source. Unlike there, nothing is escaped for HTML.
 */
export function forMutation(source: string) {
  const render = compileTemplate(source, '');
  return ({ value, self, other }: StepInput, meter: Meter): string => {
    const context = contextOf({
      Value: pathResult(value, meter),
      LocalObject: toValue(self, meter),
      RemoteObject: toValue(other, meter),
    });
    return trimSpace(render(context, meter));
  };
}
