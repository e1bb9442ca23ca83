import { orderKeys, type Source } from '@kascade/api';
import type { Metadata } from '@kascade/kube';

const MAX_LENGTH = 16 * 1024;

/** What is cut off leaves an entry that cannot be read, so it does not go unnoticed. */
const bounded = (text: string | undefined) =>
  text && text.length > MAX_LENGTH ? `${Buffer.from(text.slice(0, MAX_LENGTH))},(too long)` : text;

export function orderOf({ annotations }: Metadata): Source['order'] {
  const [wave, dependsOn] = [annotations?.[orderKeys.wave], annotations?.[orderKeys.dependsOn]];
  return wave === undefined && dependsOn === undefined
    ? undefined
    : { wave: bounded(wave), dependsOn: bounded(dependsOn) };
}
