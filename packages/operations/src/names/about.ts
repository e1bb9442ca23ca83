import { ObjectRef } from '@kascade/api';
import { z } from 'zod';

/** An object in a report. */
export const About = z.object({ object: ObjectRef, workspacePath: z.string().optional() });
export type About = z.infer<typeof About>;

export const about = ({ object, workspacePath }: About): About => ({ object, workspacePath });
