import { setMaxListeners } from 'node:events';
import { type Logger, pino } from 'pino';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { Address, ServiceFlags } from './flags.ts';
import { type ReadinessCheck, serveHealth } from './health.ts';

export interface ServiceContext {
  flags: ServiceFlags;
  log: Logger;
  /** Its metrics get the label `agent`. */
  registry: Registry;
  /** For a metric whose labels another program has fixed. */
  unlabelled: Registry;
  /** Aborts when the process is asked to stop. */
  signal: AbortSignal;
  /** The service is not ready until it has given a check, and that passes. */
  readyWhen(check: ReadinessCheck): void;
}

/** Runs until its signal aborts, then finishes what it has begun and returns. */
export type Service = (context: ServiceContext) => Promise<void>;

/** Within the 30 s that Kubernetes gives a pod. Work that is cut off is done again. */
const STOP_TIMEOUT_MS = 25_000;

/** Each serves health and metrics alike, so one port is opened once. */
function addressesOf({ healthHost: host, healthPort: port, metricsAt }: ServiceFlags): Address[] {
  const health = port ? [{ host, port }] : [];
  return metricsAt && metricsAt.port !== port ? [...health, metricsAt] : health;
}

/** Runs services in this process until SIGTERM or SIGINT, or until one fails. */
export async function runServices(services: Record<string, Service>, flags: ServiceFlags): Promise<void> {
  const root = pino(
    { level: flags.logLevel, base: { agent: flags.agent }, timestamp: pino.stdTimeFunctions.isoTime },
    flags.logDestination,
  );
  const registry = new Registry();
  registry.setDefaultLabels({ agent: flags.agent });
  collectDefaultMetrics({ register: registry });
  const unlabelled = new Registry();

  const stopping = new AbortController();
  const { signal } = stopping;
  setMaxListeners(0, signal);
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stopping.abort());
  signal.addEventListener('abort', () => setTimeout(() => process.exit(1), STOP_TIMEOUT_MS).unref());

  const checks = new Map<string, ReadinessCheck>(
    Object.keys(services).map((name) => [name, () => `${name} is starting`]),
  );
  const check = () => (signal.aborted ? 'stopping' : [...checks.values()].map((it) => it()).find(Boolean));
  const servers = await Promise.all(
    addressesOf(flags).map(({ host, port }) => serveHealth(host, port, [registry, unlabelled], check)),
  );

  const results = await Promise.allSettled(
    Object.entries(services).map(async ([service, run]) => {
      const log = root.child({ service });
      log.info('starting');
      try {
        await run({ flags, log, registry, unlabelled, signal, readyWhen: (it) => checks.set(service, it) });
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        stopping.abort();
      }
      log.info('stopped');
    }),
  );
  for (const server of servers) server.close().closeAllConnections();
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
