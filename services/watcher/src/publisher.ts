import { EVENT_FORMAT, type Facts, formatObject, type MappingFailure } from '@kascade/api';
import type { Bus } from '@kascade/bus';
import type { View } from '@kascade/inventory';
import { Counter, type Logger, type ServiceContext } from '@kascade/runtime';

const summarised = (it: MappingFailure | undefined) => it && { ...it, detail: undefined };

/** Events carry no content, and the cause of a mapping's failure may quote some. */
function withoutDetails(given: Facts): Facts {
  const { found } = given;
  const facts = found?.failure ? { ...given, found: { ...found, failure: summarised(found.failure) } } : given;
  const { failure, statusFailure } = facts.mapped ?? {};
  if (!failure && !statusFailure) return facts;
  return {
    ...facts,
    mapped: { ...facts.mapped, failure: summarised(failure), statusFailure: summarised(statusFailure) },
  };
}

/** Publishes Observations, each after the configuration that it cites. */
export class Publisher {
  readonly #stored = new Map<string, Promise<void>>();
  readonly #log: Logger;
  readonly #published: Counter;

  constructor(
    private readonly bus: Bus,
    { log, registry }: ServiceContext,
  ) {
    this.#log = log;
    this.#published = new Counter({
      name: 'kascade_observations_total',
      help: 'Observations that this replica has published',
      registers: [registry],
    });
  }

  async publish(id: string, attempt: number, { facts, set, configuration, hash }: View): Promise<void> {
    try {
      if (!this.#stored.has(hash)) this.#stored.set(hash, this.bus.storeConfiguration(configuration));
      await this.#stored.get(hash);
      const at = new Date().toISOString();
      await this.bus.publish({
        type: 'observation',
        v: EVENT_FORMAT,
        id,
        at,
        attempt,
        set: set?.name,
        configuration: hash,
        facts: withoutDetails(facts),
      });
      this.#published.inc();
      this.#log.debug({ correlationId: id, object: formatObject(facts.object), attempt }, 'observed');
    } catch (error) {
      this.doubtStore();
      throw error;
    }
  }

  /** The bus may have been wiped: configurations are stored again as they are needed. */
  doubtStore(): void {
    this.#stored.clear();
  }
}
