import { type Meter, Regex } from '@kascade/go-template';
import { asText, type Json } from '@kascade/json-path';

/** Replaces every match in a value's text. Without a pattern the replacement is the result, as it is written. */
export function replacer(pattern: string, replacement: string, compileMeter: Meter) {
  const regex = pattern ? Regex.of(pattern, compileMeter) : undefined;
  return (value: Json | undefined, meter: Meter): string =>
    regex ? regex.replaceAll(asText(value, meter), replacement, meter) : replacement;
}
