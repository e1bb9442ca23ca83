import { customResourceDefinitions } from '@kascade/api';
import { stringify } from 'yaml';
import { command } from '../command.ts';

export const crdsCommand = () =>
  command('crds', {
    description: "print the CustomResourceDefinitions of Kascade's kinds",
    examples: ['crds | kubectl apply -f -'],
  }).action(() => {
    const documents = customResourceDefinitions().map((crd) =>
      stringify(crd, { aliasDuplicateObjects: false, version: '1.1' }),
    );
    process.stdout.write(documents.join('---\n'));
  });
