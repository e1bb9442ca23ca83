import { EVENT_FORMAT, formatObject } from '@kascade/api';
import type { Bus } from '@kascade/bus';
import type { View } from '@kascade/inventory';
import type { Logger } from '@kascade/runtime';

/** Publishes Observations, each after the configuration that it cites. */
export class Publisher {
  readonly #stored = new Map<string, Promise<void>>();

  constructor(
    private readonly bus: Bus,
    private readonly log: Logger,
  ) {}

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
        facts,
      });
      this.log.debug({ correlationId: id, object: formatObject(facts.object), attempt }, 'observed');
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
