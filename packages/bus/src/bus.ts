import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { Configuration, digest, type JournalEvent, type Outcome } from '@kascade/api';
import { type AgentFlags, type BusFlags, type Logger, pause, type ServiceContext } from '@kascade/runtime';
import { connect, Events, type JetStreamManager, type NatsConnection } from 'nats';
import { decodeEvent } from './codec.ts';
import { connectionOptions } from './connection.ts';
import { ifMissing } from './errors.ts';
import { Receipts } from './receipts.ts';
import { type Queue, Subjects } from './subjects.ts';

const MAX_OBSERVATION_BYTES = 384 * 1024;

/** Trying again will not help. */
export class EventTooLargeError extends Error {}

/** One agent's view of NATS JetStream. */
export class Bus extends EventEmitter<{ reconnect: [] }> {
  connected = true;
  #turn: Promise<void> | undefined;
  readonly #receipts: Receipts;

  /** `connection` and `manager` are for this package's own files. */
  private constructor(
    readonly connection: NatsConnection,
    readonly manager: JetStreamManager,
    readonly subjects: Subjects,
    role: string,
  ) {
    super();
    this.#receipts = new Receipts(connection, subjects.inbox(role));
  }

  /** Connects once, for a command. `role` names the inbox, which NATS permissions can keep private. */
  static async connect(flags: AgentFlags & BusFlags, role = 'reader', maxReconnectAttempts = 10): Promise<Bus> {
    const subjects = new Subjects(flags.agent);
    const options = connectionOptions(flags);
    const connection = await connect({
      ...options,
      name: `kascade ${flags.agent} ${role}`,
      inboxPrefix: subjects.inbox(role),
      maxReconnectAttempts,
    }).catch((error) => {
      throw new Error(`cannot connect to NATS at ${options.servers.join(', ')}: ${error.message}`);
    });
    const bus = new Bus(connection, await connection.jetstreamManager({ checkAPI: false }), subjects, role);
    void bus.followRefusals();
    return bus;
  }

  /** Connects for a service: waits for NATS to come up, and reconnects for ever. */
  static async join({ flags, log, signal, readyWhen }: ServiceContext, role: string): Promise<Bus> {
    connectionOptions(flags);
    readyWhen(() => 'waiting for NATS');
    for (;;) {
      signal.throwIfAborted();
      try {
        const bus = await Bus.connect(flags, role, -1);
        void bus.followStatus(log);
        return bus;
      } catch (error) {
        log.warn({ error: (error as Error).message }, 'waiting for NATS');
        await pause(1000, signal);
      }
    }
  }

  /** Resolves once the event is stored. */
  async publish(event: JournalEvent): Promise<void> {
    const data = Buffer.from(JSON.stringify(event));
    // Its Decision and its Outcome repeat an Observation, and must still fit NATS's default of 1 MiB.
    if (event.type === 'observation' && data.length > MAX_OBSERVATION_BYTES) {
      throw new EventTooLargeError(
        `its finalizers, references and marks take ${data.length} bytes, and the limit is ${MAX_OBSERVATION_BYTES}`,
      );
    }
    await this.store(this.subjects.ofEvent(event), data);
  }

  async store(subject: string, data: string | Uint8Array): Promise<void> {
    // What is published in one turn of the event loop goes out in one write.
    this.#turn ??= setImmediate().then(() => {
      this.#turn = undefined;
    });
    await this.#turn;
    await this.#receipts.publish(subject, data);
  }

  storeConfiguration(configuration: Configuration): Promise<void> {
    return this.store(this.subjects.configuration(digest(configuration)), JSON.stringify(configuration));
  }

  /** Undefined if the bus has no configuration with that digest. */
  async loadConfiguration(hash: string): Promise<Configuration | undefined> {
    const stored = await this.manager.streams
      .getMessage(this.subjects.stream('configurations'), { last_by_subj: this.subjects.configuration(hash) })
      .catch(ifMissing('message'));
    const { data } = Configuration.safeParse(stored?.json());
    return data && digest(data) === hash ? data : undefined;
  }

  /** Every Outcome as it is published. Those published while the connection is down are missed. */
  onOutcome(listener: (outcome: Outcome) => void, onUnreadable: (problem: string) => void): void {
    this.connection.subscribe(this.subjects.ofType('*', 'outcome'), {
      callback: (error, message) => {
        const { event, problem } = error ? { event: undefined, problem: error.message } : decodeEvent(message.string());
        if (event?.type === 'outcome') listener(event);
        else onUnreadable(problem ?? 'it is no Outcome');
      },
    });
  }

  /** Events in a queue that no replica has finished with. */
  async backlog(queue: Queue): Promise<number> {
    const info = await this.manager.consumers.info(this.subjects.stream('journal'), queue);
    return info.num_pending + info.num_ack_pending;
  }

  /** Sends what is buffered, if the server is there to take it. */
  async close(): Promise<void> {
    if (this.connected && !this.connection.isClosed()) await this.connection.flush().catch(() => {});
    await this.connection.close();
    this.#receipts.fail('the connection is closed');
  }

  /** A server tells of a message that it has no permission for by an error, and sends no reply. */
  private async followRefusals(): Promise<void> {
    for await (const { data, permissionContext } of this.connection.status()) {
      if (permissionContext?.operation === 'publish') this.#receipts.fail(String(data), permissionContext.subject);
    }
  }

  private async followStatus(log: Logger): Promise<void> {
    for await (const { type, data, permissionContext } of this.connection.status()) {
      if (type === Events.Error) log.error({ error: data, ...permissionContext }, 'NATS reports an error');
      if (type !== Events.Disconnect && type !== Events.Reconnect) continue;
      this.connected = type === Events.Reconnect;
      log.warn(this.connected ? 'NATS is back' : 'NATS is gone');
      if (this.connected) this.emit('reconnect');
    }
  }
}
