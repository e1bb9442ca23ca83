import type { Service } from '@kascade/runtime';

export const services = {
  watcher: () => import('@kascade/watcher'),
  policy: () => import('@kascade/policy'),
  executor: () => import('@kascade/executor'),
  publisher: () => import('@kascade/publisher'),
};
export type ServiceName = keyof typeof services;

/** Those that every agent needs, and that talk through the bus. */
export const SYNC_SERVICES: readonly ServiceName[] = ['watcher', 'policy', 'executor'];

export async function loadServices(names: readonly ServiceName[]): Promise<Record<string, Service>> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, (await services[name]()).run])));
}
