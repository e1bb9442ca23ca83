import type { NatsError } from 'nats';

const codes = { stream: 10_059, consumer: 10_014, message: 10_037 };

/** For a `catch`: JetStream's answer that it has no such thing becomes undefined, and any other error is thrown. */
export const ifMissing =
  (thing: keyof typeof codes) =>
  (error: NatsError): undefined => {
    if (!lacks(thing, error)) throw error;
  };

export const lacks = (thing: keyof typeof codes, error: NatsError): boolean =>
  error.api_error?.err_code === codes[thing];
