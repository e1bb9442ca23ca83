import { customResourceDefinitions } from '@kascade/api';
import { Option } from 'commander';
import { stringify } from 'yaml';
import { command } from '../command.ts';

export const crdsCommand = () =>
  command('crds', {
    description: "print the CustomResourceDefinitions of Kascade's kinds",
    flags: [new Option('--published-resource', 'print that of PublishedResource instead, for the publisher')],
    examples: ['crds | kubectl apply -f -', 'crds --published-resource | kubectl create -f -'],
  }).action(async ({ publishedResource }: { publishedResource?: boolean }) => {
    const definitions = publishedResource
      ? [(await import('@kascade/publisher/definition')).publishedResourceDefinition()]
      : customResourceDefinitions();
    const documents = definitions.map((crd) => stringify(crd, { aliasDuplicateObjects: false, version: '1.1' }));
    process.stdout.write(documents.join('---\n'));
  });
