import { Bus, maintainTopology, work } from '@kascade/bus';
import { Registry } from '@kascade/runtime';
import { startNats, waitFor } from '@kascade/sandbox';
import { describe, inject, test } from 'vitest';
import { uniqueName } from '../src/index.ts';

const servers = inject('servers');
const retention = {
  journalMaxAge: 600_000,
  journalMaxMib: 1,
  deletionsMaxAge: 600_000,
  deletionsMaxMib: 1,
  natsReplicas: 1,
};
const ignore = () => {};

/** An agent's streams, with a way to publish Observations and to start consumers of them. */
async function open({ onTestFinished }, natsUrl = servers.natsUrl) {
  const flags = { agent: uniqueName('bus'), natsUrl, ...retention };
  const join = async () => {
    const stop = new AbortController();
    const log = { warn: ignore, error: ignore };
    const context = { flags, log, signal: stop.signal, registry: new Registry(), readyWhen: ignore };
    const bus = await Bus.join(context, 'policy');
    onTestFinished(() => {
      stop.abort();
      return bus.close();
    });
    return { bus, context, stop };
  };
  const { bus, context } = await join();
  void maintainTopology(bus, context);
  const drained = () => waitFor('an empty queue', async () => (await bus.backlog('policy')) === 0);
  await drained();

  return {
    bus,
    drained,
    async publish(...ids: string[]) {
      for (const id of ids) {
        const object = { apiVersion: 'v1', kind: 'Secret', workspace: '', namespace: 'team', name: id };
        const at = new Date().toISOString();
        await bus.publish({
          type: 'observation',
          v: 1,
          id,
          at,
          attempt: 0,
          configuration: '0'.repeat(32),
          facts: { object },
        });
      }
    },
    async consume(concurrency: number, handle: (id: string) => unknown = ignore) {
      const member = await join();
      const seen: string[] = [];
      const ended = work(member.bus, member.context, { queue: 'policy', concurrency }, async ({ id }) => {
        seen.push(id);
        await handle(id);
      });
      return { ...member, seen, ended };
    },
  };
}

function gate() {
  let open = ignore;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, wait: () => opened };
}

describe.concurrent("the bus's consumer", () => {
  test('takes no more than it has room for, and leaves the rest to other replicas', async (context) => {
    const { publish, consume, drained } = await open(context);
    const { open: release, wait } = gate();
    await publish('a', 'b', 'c', 'd', 'e');
    const busy = await consume(2, wait);
    await context.expect.poll(() => busy.seen).toEqual(['a', 'b']);
    const idle = await consume(1);
    await context.expect.poll(() => idle.seen).toEqual(['c', 'd', 'e']);
    release();
    await drained();
    context.expect(busy.seen).toEqual(['a', 'b']);
  });

  test('gets an event again whose handler threw, but not one that is still being handled', async (context) => {
    const { publish, consume, drained } = await open(context);
    const { open: release, wait } = gate();
    let failures = 0;
    const { seen } = await consume(4, (id) => {
      if (id === 'slow') return wait();
      if (failures++ === 0) throw new Error('down');
      release();
    });
    await publish('slow', 'fails');
    await waitFor('a delivery', () => seen.length > 0);
    await drained();
    context.expect(seen).toEqual(['slow', 'fails', 'fails']);
  });

  test('sets an unreadable event aside, and goes on', async (context) => {
    const { bus, publish, consume, drained } = await open(context);
    await bus.store(bus.subjects.ofType('journal', 'observation').replace('>', 'odd'), 'not JSON');
    await publish('next');
    const consumer = await consume(1);
    await drained();
    const aside = await bus.manager.streams.getMessage(bus.subjects.stream('journal'), {
      last_by_subj: bus.subjects.unreadable(),
    });
    context.expect([consumer.seen, aside.string()]).toEqual([['next'], 'not JSON']);
    context.expect(await consumer.context.registry.metrics()).toContain('kascade_policy_unreadable_events_total 1');
  });

  test('when asked to stop, finishes what it has begun and takes no more', async (context) => {
    const { bus, publish, consume } = await open(context);
    const { open: release, wait } = gate();
    const { seen, stop, ended } = await consume(1, wait);
    await publish('begun', 'left');
    await context.expect.poll(() => seen).toEqual(['begun']);
    stop.abort();
    const returned = ended.then(() => seen.push('returned'));
    await context.expect(bus.backlog('policy')).resolves.toBe(2);
    context.expect(seen).toEqual(['begun']);
    release();
    await returned;
    await context.expect.poll(() => bus.backlog('policy')).toBe(1);
    context.expect(seen).toEqual(['begun', 'returned']);
  });

  test('goes on after NATS has restarted with an empty store', async (context) => {
    const nats = await startNats({ dir: servers.dir, name: uniqueName('nats') });
    context.onTestFinished(() => nats.stop());
    const { publish, consume, drained } = await open(context, nats.url);
    const { seen } = await consume(2);
    await publish('before');
    await waitFor('a delivery', () => seen.length > 0);
    await drained();
    await nats.wipe();
    await drained();
    await publish('after');
    await context.expect.poll(() => seen).toEqual(['before', 'after']);
  });
});
