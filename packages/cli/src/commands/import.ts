import { type ClusterFlags, clusterFlags, flag } from '@kascade/runtime';
import { Option } from 'commander';
import { stringify } from 'yaml';
import { command } from '../command.ts';
import { printable } from '../output.ts';

interface Flags extends Pick<ClusterFlags, 'agentNamespace'> {
  only?: 'source' | 'service';
  rendered?: string;
  output: 'yaml' | 'json';
}

export const importCommand = () =>
  command('import', {
    description: 'turn a KubeVela Application or a PublishedResource into manifests for Kascade',
    flags: [
      flag('--only <side>', 'print the objects for the source, or the CopySet for the service cluster').choices([
        'source',
        'service',
      ]),
      new Option('--rendered <file>', 'the output of "vela dry-run", for components of any type and their traits'),
      ...clusterFlags().filter((option) => option.name() === 'agent-namespace'),
      new Option('-o, --output <format>', 'how to print').choices(['yaml', 'json']).default('yaml'),
    ],
    examples: [
      'import application.yaml',
      'import application.yaml --rendered rendered.yaml',
      'import application.yaml --only service | kubectl apply -f -',
      'import application.yaml --only source | kubectl --kubeconfig source.kubeconfig apply -f -',
    ],
  })
    .argument('<file>', 'YAML or JSON; - is standard input')
    .action(async (file: string, { only, rendered, agentNamespace, output }: Flags) => {
      const [{ readDocuments }, { convert }, { stringifyJson }] = await Promise.all([
        import('../read-documents.ts'),
        import('../import/convert.ts'),
        import('@kascade/kube'),
      ]);
      if (file === '-' && rendered === '-') throw new Error('only one of FILE and --rendered can be standard input');
      const documents = await readDocuments(file);
      const imported = convert(documents, agentNamespace, rendered ? await readDocuments(rendered) : undefined);
      for (const note of imported.notes) console.error(`note: ${printable(note)}`);

      const sides = only ? [only] : (['source', 'service'] as const);
      if (output === 'json') {
        console.log(stringifyJson({ apiVersion: 'v1', kind: 'List', items: sides.flatMap((side) => imported[side]) }));
        return;
      }
      const texts = sides.flatMap((side) =>
        imported[side].map((manifest) => {
          const yaml = stringify(manifest, { aliasDuplicateObjects: false, version: '1.1', lineWidth: 0 });
          return `# For the ${side === 'source' ? 'source' : 'service cluster'}\n${yaml}`;
        }),
      );
      process.stdout.write(texts.join('---\n'));
    });
