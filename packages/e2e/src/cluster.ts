import { Client, type Fields, type KubeObject, type Manifest, type Target } from '@kascade/kube';
import { waitFor } from '@kascade/sandbox';

/** A manifest stands for the object that it names. */
export type Named = Target | Manifest;

export const targetOf = (named: Named): Target => {
  if (!('metadata' in named)) return named;
  return {
    apiVersion: named.apiVersion,
    kind: named.kind,
    namespace: named.metadata.namespace,
    name: named.metadata.name,
  };
};

/** One API, as a test's user works with it. */
export class Cluster {
  constructor(readonly client: Client) {}

  static from(kubeconfig: string): Cluster {
    return new Cluster(Client.from({ kubeconfig }));
  }

  /** Creates or updates by server-side apply, so a field that is left out is removed. */
  apply = (manifest: Manifest): Promise<KubeObject> => this.client.apply(manifest, { fieldManager: 'test' });
  get = (named: Named): Promise<KubeObject | undefined> => this.client.get(targetOf(named));
  patch = (named: Named, patch: Fields, subresource?: string): Promise<KubeObject> =>
    this.client.patch(targetOf(named), patch, { fieldManager: 'test', subresource });
  /** Null removes an annotation. */
  annotate = (named: Named, annotations: Record<string, string | null>): Promise<KubeObject> =>
    this.patch(named, { metadata: { annotations } });
  /** Does not wait for finalizers. */
  delete = (named: Named): Promise<unknown> => this.client.delete(targetOf(named), { propagationPolicy: 'Background' });
  makeNamespace = (name: string): Promise<KubeObject> =>
    this.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

  /** Waits until the object exists and passes the check. */
  until(named: Named, check: (object: KubeObject) => unknown = () => true, timeoutMs?: number): Promise<KubeObject> {
    const { kind, name } = targetOf(named);
    const passes = async () => {
      const object = await this.get(named);
      if (object && check(object)) return object;
      throw new Error(
        object
          ? `it is ${JSON.stringify({ ...object.metadata, managedFields: undefined, status: object.status })}`
          : 'it is absent',
      );
    };
    return waitFor(`${kind} ${name} to pass ${check}`, passes, { timeoutMs });
  }

  async gone(named: Named, timeoutMs?: number): Promise<void> {
    const { kind, name } = targetOf(named);
    await waitFor(`${kind} ${name} to go`, async () => !(await this.get(named)), { timeoutMs });
  }

  async events(named: Named): Promise<{ reason: string; message: string; type: string }[]> {
    const { kind, name, namespace } = targetOf(named);
    const fieldSelector = `involvedObject.name=${name},involvedObject.kind=${kind}`;
    const events = await this.client.list(
      { apiVersion: 'v1', kind: 'Event', namespace: namespace ?? 'default' },
      { fieldSelector },
    );
    return events.map(({ reason, message, type }) => ({
      reason: String(reason),
      message: String(message),
      type: String(type),
    }));
  }

  /** Waits for an Event with that reason on the object, and returns its message. */
  async event(named: Named, reason: string): Promise<string> {
    const find = async () => (await this.events(named)).find((event) => event.reason === reason)?.message;
    return waitFor(`an Event ${reason} on ${targetOf(named).name}`, find);
  }
}
