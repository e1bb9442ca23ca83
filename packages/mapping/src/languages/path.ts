import type { Meter } from '@kascade/go-template/meter';
import { asText, isList, type Json, Path } from '@kascade/json-path';

export function reader(text: string, compileMeter: Meter) {
  const path = new Path(text, compileMeter);
  return (document: Json, meter: Meter) => path.read(document, meter);
}

/** The text of what the path finds, or of each item if that is a list. */
export function nameReader(text: string, compileMeter: Meter) {
  const read = reader(text, compileMeter);
  return (document: Json, meter: Meter): string[] => {
    const found = read(document, meter);
    if (found === undefined) return [];
    return (isList(found) ? found : [found]).map((item) => asText(item, meter).trim());
  };
}

export function writer(text: string, compileMeter: Meter) {
  const path = new Path(text, compileMeter);
  return ({ document, value }: { document: Json; value: Json }, meter: Meter) => path.write(document, value, meter);
}

export const deleter = (text: string, compileMeter: Meter) => new Path(text, compileMeter).deleter();
