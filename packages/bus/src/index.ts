export { Bus, EventTooLargeError } from './bus.ts';
export { decodeEvent } from './codec.ts';
export { runOnEmbeddedBus } from './embedded.ts';
export { type Range, Reader } from './reader.ts';
export { maintainTopology } from './topology.ts';
export { work } from './work.ts';
