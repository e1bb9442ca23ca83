import { copySetKind, DEFAULTS_CONFIG_MAP, syncRequestKind } from '@kascade/api';
import { Catalog, configMapKind, type Sides } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import type { ServiceFlags } from '@kascade/runtime';
import type { Shared } from './execution.ts';
import { Budgets } from './guards/budget.ts';
import { sharedRead, sharedReads } from './shared-read.ts';
import { isBound } from './workspaces.ts';

export function createShared(sides: Sides, flags: ServiceFlags): Shared {
  const { source, service } = sides;
  const namespace = flags.agentNamespace;
  const definitions = new Map<string, () => Promise<KubeObject | undefined>>();
  const budgets = new Budgets(service, flags);
  const readBound = sharedReads<boolean>();
  let catalog: Catalog | undefined;
  return {
    readCatalog: sharedRead(async () => {
      const [sets, defaults] = await Promise.all([
        service.list({ ...copySetKind, namespace }),
        service.get({ ...configMapKind, namespace, name: DEFAULTS_CONFIG_MAP }),
      ]);
      catalog = await Catalog.compile(flags, sets, defaults, catalog);
      return catalog;
    }, flags.concurrency),
    readDefinition(definition) {
      const read =
        definitions.get(definition.name) ??
        sharedRead(() => source.get(definition, { metadataOnly: true }), flags.concurrency);
      definitions.set(definition.name, read);
      return read();
    },
    readRequest: (name) => service.get({ ...syncRequestKind, namespace, name }, { metadataOnly: true }),
    readSnapshot: sharedReads(),
    isBound: (workspace) => readBound(workspace, () => isBound(sides, workspace)),
    spend: (set, tenant, copyUid) => budgets.spend(set, tenant, copyUid),
  };
}
