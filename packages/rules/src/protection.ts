import { type Configuration, durationMs } from '@kascade/api';
import type { Subject } from './case.ts';
import { permit, strictest } from './permission.ts';
import { policyOf } from './selection.ts';
import { resolveSettings } from './settings.ts';

/** Guarantee 8. The copy stays on purpose, is held or scheduled, or would be any of these if its source were deleted. */
export function isProtected(subject: Subject, configuration: Configuration): boolean {
  if (subject.copy?.marks.state || subject.copy?.hold) return true;
  const { settings } = resolveSettings(configuration, subject, policyOf(subject) ?? {});
  if (durationMs(settings.GracePeriod?.value ?? '') > 0) return true;
  const occasion = { requested: true };
  return strictest(permit(settings, 'Prune', occasion), permit(settings, 'Delete', occasion)).answer !== 'on';
}
