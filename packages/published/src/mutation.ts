import type { Refuse } from './remarks.ts';
import type { Spec } from './schema.ts';

/** Of a step with several members, api-syncagent takes the first in this order. */
const MEMBERS = ['delete', 'regex', 'template', 'cel'] as const;

export function mutationOf(mutation: Spec['mutation'], refuse: Refuse) {
  const stepsOf = (part: 'spec' | 'status') => {
    const steps = mutation?.[part].map((step, index) => {
      const member = MEMBERS.find((name) => step[name]);
      return member
        ? { [member]: step[member] }
        : refuse(['mutation', part, index], `give one of ${MEMBERS.join(', ')}`);
    });
    return steps?.length ? steps : undefined;
  };
  const [spec, status] = [stepsOf('spec'), stepsOf('status')];
  return spec || status ? { spec, status } : undefined;
}
