import { ApiError } from '@kascade/kube';
import { expect, test } from 'vitest';
import { sendAllocating } from '../src/allocations.ts';

const kind = { apiVersion: 'v1', kind: 'Service' };
const TAKEN = [30_080, 31_001, 31_002];

/** A Service with these node ports, all owned by one manager. */
function service(nodePorts: number[], manager = 'helm', operation = 'Apply') {
  const ports = nodePorts.map((nodePort, port) => ({ name: `port-${port}`, port, nodePort }));
  const owned = Object.fromEntries(ports.map(({ port }) => [`k:{"port":${port}}`, { 'f:nodePort': {} }]));
  const managedFields = [{ manager, operation, fieldsV1: { 'f:spec': { 'f:ports': owned } } }];
  return { metadata: { managedFields }, spec: { ports } };
}

/** Like a real server, it names only the first port that is taken. */
async function server({ manifest }) {
  const nodePorts = manifest.spec.ports.map(({ nodePort }) => nodePort);
  const index = nodePorts.findIndex((it) => TAKEN.includes(it));
  if (index < 0) return nodePorts;
  const causes = [{ field: `spec.ports[${index}].nodePort`, message: `Invalid value: ${nodePorts[index]}` }];
  throw new ApiError('apply', 422, { kind: 'Status', message: 'already allocated', details: { causes } });
}

const send = (source, copy?) =>
  sendAllocating({ content: { spec: source.spec }, manifest: source }, { kind, source, copy }, server);

test('of the ports that a server may have allocated, those that are refused are left out', async () => {
  const { reply, event } = await send(service([31_001, 31_500, 31_002]));
  expect(reply).toEqual([undefined, 31_500, undefined]);
  expect(event?.message).toContain('refuses 31001, 31002');
});

test.each([
  ['lies where no server allocates', service([30_080]), undefined],
  ['was written by a POST or a patch', service([31_001], 'helm', 'Update'), undefined],
  ['has changed since the copy got it', service([31_001]), service([31_500], 'kascade')],
])('a port is insisted on if it %s', async (_, source, copy) => {
  await expect(send(source, copy)).rejects.toThrow('already allocated');
});
