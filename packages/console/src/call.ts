import { formatIssues } from '@kascade/api';
import type { z } from 'zod';
import { Refusal } from './refusal.ts';

/** One thing that the pages can ask for, as `POST /api/NAME`. */
export interface Call<Request = never, Report = unknown> {
  /** Refused under `--read-only`. */
  writes: boolean;
  /** Checks the request first, whatever its type says. */
  answer(request: Request): Promise<Report>;
}

const define =
  (writes: boolean) =>
  <Schema extends z.ZodType, Report>(
    schema: Schema,
    run: (request: z.output<Schema>) => Report | Promise<Report>,
  ): Call<z.input<Schema>, Report> => ({
    writes,
    async answer(request) {
      const { data, error } = schema.safeParse(request);
      if (error) throw new Refusal('bad-request', formatIssues(error));
      return run(data);
    },
  });

export const reading = define(false);
export const writing = define(true);
