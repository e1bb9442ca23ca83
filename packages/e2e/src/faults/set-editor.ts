import { setTimeout as sleep } from 'node:timers/promises';
import type { KindRef } from '@kascade/api';
import type { Fields } from '@kascade/kube';
import { installDefinitions } from '@kascade/sandbox';
import { definition, secretKind } from '../manifests.ts';
import type { Stage } from '../stage.ts';
import { configMapSets, MOVING_NAMESPACE, PRIMARY_SET, primaryNamespaces } from './terms.ts';
import type { Writer } from './writer.ts';

const GROUP = 'faults.example.com';
const ledgerKind = (version: number): KindRef => ({ apiVersion: `${GROUP}/v${version}`, kind: 'Ledger' });

const related = [
  { name: 'password', origin: 'source', ...secretKind, reference: 'data.password' },
  { name: 'connection', origin: 'service', ...secretKind, reference: 'status.connection' },
];

/** The provider, who writes the sets and the primaries' CRD, and edits them under the load. Edits take turns. */
export class SetEditor {
  #version = 1;

  constructor(
    private readonly stage: Stage,
    private readonly writer: Writer,
  ) {}

  /** The primaries' kind, in a version that is served. */
  get kind(): KindRef {
    return ledgerKind(this.#version);
  }

  async install(): Promise<void> {
    await this.#serve(1, 1);
    for (const [name, spec] of Object.entries(configMapSets)) await this.stage.applySet(name, spec);
    await Promise.all([this.#applyPrimarySet(), this.#applySecondSet()]);
  }

  async mistypeVersion(ms: number): Promise<void> {
    await this.#applyPrimarySet({ apiVersion: `${this.kind.apiVersion}beta9` });
    await sleep(ms);
    await this.#applyPrimarySet();
  }

  /** Hands one namespace to a set without `related`, and takes it back. Some set selects it all the while. */
  async narrow(ms: number): Promise<void> {
    await this.#applySecondSet(MOVING_NAMESPACE);
    await this.#applyPrimarySet({ namespaces: primaryNamespaces.filter((it) => it !== MOVING_NAMESPACE) });
    await sleep(ms);
    await this.#applyPrimarySet();
    await this.#applySecondSet();
  }

  /** Both APIs gain a version, the sets follow, and the old version is no longer served. */
  async upgradeKind(ms: number): Promise<void> {
    await this.#serve(this.#version, this.#version + 1);
    this.#version++;
    await this.#applyPrimarySet();
    await this.#applySecondSet();
    await sleep(ms);
    await this.#serve(this.#version, this.#version);
  }

  #applyPrimarySet(edit: Fields = {}): Promise<unknown> {
    return this.#applySet(PRIMARY_SET, { ...this.kind, namespaces: primaryNamespaces, related, ...edit });
  }

  #applySecondSet(namespace = 'nobody'): Promise<unknown> {
    return this.#applySet('second', { ...this.kind, namespaces: [namespace] });
  }

  #applySet(name: string, resource: Fields): Promise<unknown> {
    return this.writer.write(() => this.stage.applySet(name, { resources: [resource] }, { wait: false }));
  }

  /** Older versions stay in the CRD, unserved, since objects are stored in them. */
  async #serve(oldest: number, newest: number): Promise<void> {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const versions = Array.from({ length: newest }, (_, age) => newest - age).map((version) => ({
      name: `v${version}`,
      served: version >= oldest,
      storage: version === newest,
      schema,
    }));
    const crd = definition(this.kind.kind, 'Namespaced', GROUP);
    const edited = { ...crd, spec: { ...(crd.spec as Fields), versions } };
    for (const { client } of [this.stage.service, this.stage.source])
      await this.writer.write(() => installDefinitions(client, [edited]));
  }
}
