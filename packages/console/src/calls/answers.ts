import { ObjectRef } from '@kascade/api';
import { Answer, type AnswerProposal, proposeAnswer } from '@kascade/operations';
import { z } from 'zod';
import { reading, writing } from '../call.ts';
import { Proposals } from '../proposals.ts';
import type { Context } from './context.ts';

export function answerCalls({ live }: Context) {
  const proposals = new Proposals<AnswerProposal['give']>();
  return {
    proposeAnswer: reading(z.object({ answer: Answer, objects: z.array(ObjectRef) }), async ({ answer, objects }) => {
      const { give, ...shown } = await proposeAnswer(live, answer, objects);
      return { id: proposals.add(give), ...shown };
    }),
    giveAnswer: writing(z.object({ id: z.string() }), ({ id }) => proposals.take(id)()),
  };
}
