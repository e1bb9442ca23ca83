import { customResourceDefinitions } from '@kascade/api';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { isOutdated } from '../src/syncagent/definitions.ts';
import { serviceFlagsOf, syncagentFlags, withImpliedCommand } from '../src/syncagent/flags.ts';
import { asConsoleLine } from '../src/syncagent/log.ts';

const REQUIRED = '--apiexportendpointslice-ref db.example.com --kcp-kubeconfig kcp.yaml --namespace kube-system';

function parse(line: string, required = REQUIRED) {
  const command = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  for (const flag of syncagentFlags()) command.addOption(flag);
  return serviceFlagsOf(command.parse(`${required} ${line}`.trim().split(' '), { from: 'user' }).opts());
}

describe("api-syncagent's flags", () => {
  test('have its defaults', () => {
    expect(parse('')).toMatchObject({
      agent: 'db.example.com-syncagent',
      agentNamespace: 'kube-system',
      sourceKubeconfig: 'kcp.yaml',
      endpointSlice: 'db.example.com',
      metricsAt: { host: '127.0.0.1', port: 8085 },
      healthPort: undefined,
      logLevel: 'info',
      logFormat: 'json',
    });
  });

  test.each([
    ['--agent-name=bob', { agent: 'bob' }],
    ['--agent-name=', { agent: 'db.example.com-syncagent' }],
    ['--enable-leader-election --log-debug', { enableLeaderElection: true, logLevel: 'debug' }],
    ['--enable-leader-election=false --log-debug=0', { enableLeaderElection: false, logLevel: 'info' }],
    ['--metrics-address 0 --health-address 0', { metricsAt: undefined, healthPort: undefined }],
    ['--health-address=:8081', { healthHost: '', healthPort: 8081 }],
    ['--metrics-address [::1]:9090', { metricsAt: { host: '::1', port: 9090 } }],
    ['--log-format CONSOLE', { logFormat: 'console' }],
    ['--published-resource-selector=agent=a', { publishedResourceSelector: 'agent=a' }],
    ['--kubeconfig-host-override db.example.com', { kubeconfigHostOverride: 'db.example.com' }],
    [
      '--disabled-controllers sync,apiexport --disabled-controllers apiresourceschema',
      { disabledControllers: ['sync', 'apiexport', 'apiresourceschema'] },
    ],
  ])('%s', (line, expected) => expect(parse(line)).toMatchObject(expected));

  test.each([
    ['--agent-name Bob', 'lower-case'],
    ['--log-debug=yes', 'give true or false'],
    ['--metrics-address 8085', 'give HOST:PORT'],
    ['--health-address :70000', 'give HOST:PORT'],
    ['--log-format text', 'give JSON or Console'],
    ['--disabled-controllers sync,export', 'give any of'],
    [`--apiexportendpointslice-ref ${'x'.repeat(60)}`, 'Pass --agent-name'],
  ])('%s is refused', (line, message) => expect(() => parse(line)).toThrow(message));

  test('three are required', () => expect(() => parse('--namespace a', '')).toThrow('required option'));
});

test('a line for the console stays one line', () => {
  const line = { level: 40, time: 'T', agent: 'bob', service: 'watcher', msg: 'a\nb', error: 'c\nd' };
  expect(asConsoleLine(JSON.stringify(line))).toBe('T\twarn\twatcher\ta b\t{"error":"c\\nd"}\n');
});

test('a CRD is replaced only by one that has all its fields and more', () => {
  const current = () => structuredClone(customResourceDefinitions()[0].spec);
  const fieldsOf = (spec) => spec.versions[0].schema.openAPIV3Schema.properties.spec.properties;
  const [older, newer, forked] = [current(), current(), current()];
  for (const spec of [older, forked]) delete fieldsOf(spec).resources.items.properties.drift;
  for (const spec of [newer, forked]) fieldsOf(spec).future = { type: 'string' };
  expect([older, current(), newer, forked].map((it) => isOutdated(it, current()))).toEqual([true, false, false, false]);
});

test.each([
  ['--namespace=a --apiexportendpointslice-ref=b', true],
  ['--apiexportendpointslice-ref b', true],
  ['syncagent --apiexportendpointslice-ref b', false],
  ['--help', false],
])('%s implies the command: %s', (line, implied) => {
  expect(withImpliedCommand(line.split(' ')).join(' ')).toBe(implied ? `syncagent ${line}` : line);
});
