import { expect, test } from 'vitest';
import { ApiError } from '../src/index.ts';

const failure = (code, message, causes?, confidential?) =>
  new ApiError('PATCH', code, { kind: 'Status', message, details: { causes } }, confidential);
const policy = "ValidatingAdmissionPolicy 'frozen' with binding 'all' denied request: written once";
const webhook = 'admission webhook "size.example.com" denied the request: ';

test.each([
  [422, 'spec.template: Invalid value: {"env":"hunter2"}', [{ field: 'spec.template' }], ' (fields: spec.template)'],
  [422, 'data[hunter2]: Invalid value', [{ field: 'data[hunter2]' }], ' (fields: data)'],
  [422, `${webhook}spec.size: Invalid value: "hunter2"`, [{ field: 'spec.size' }], ' (fields: spec.size)'],
  [400, 'cannot be handled as a Job: unable to parse "hunter2"', undefined, ''],
  [400, 'strict decoding error: unknown field "spec.env[0].hunter2"', undefined, ' (fields: spec.env)'],
  [
    500,
    'failed to create typed patch object (team/db; example.com/v1, Kind=Volume): .spec.copies: expected numeric, got hunter2',
    undefined,
    ' (fields: spec.copies)',
  ],
])('the summary of %i "%s" names fields and no value', (code, message, causes, fields) => {
  const error = failure(code, message, causes);
  expect(error.summary).toBe(`PATCH: ${code}${fields}`);
  expect(error.message).toContain('hunter2');
});

test.each([
  [422, policy, [{ message: policy }]],
  [400, `${webhook}too big`],
  [403, 'exceeded quota: pods'],
  [500, 'etcdserver: request timed out'],
])('the summary of %i "%s" keeps the words, except for a Secret', (code, message, causes?) => {
  expect(failure(code, message, causes).summary).toBe(`PATCH: ${code}: ${message}`);
  expect(failure(code, message, causes, true).summary).not.toContain(message);
});
