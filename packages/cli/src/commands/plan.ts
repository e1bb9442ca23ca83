import { Option } from 'commander';
import { command } from '../command.ts';
import { type OperatorFlags, operatorFlags } from '../operator-flags.ts';
import { print } from '../output.ts';
import { withConnection } from '../with-connection.ts';

export const planCommand = () =>
  command('plan', {
    description: 'show what applying a set would do to the live objects',
    flags: [
      new Option(
        '-f, --filename <file>',
        'one or more CopySets, as YAML or JSON; - is standard input',
      ).makeOptionMandatory(),
      new Option('--check', 'exit with 2 if something would be deleted'),
      ...operatorFlags(),
    ],
    examples: ['plan -f set.yaml', 'plan -f set.yaml --check && kubectl apply -f set.yaml'],
    exitCodes: '0 planned; 1 error; 2 with --check: something would be deleted or re-created without a hold',
  }).action(async (flags: OperatorFlags & { filename: string; check?: boolean }) => {
    const { plan } = await import('@kascade/operations');
    const { parseDrafts } = await import('@kascade/operations/documents');
    const { fileName, readDocuments } = await import('../read-documents.ts');
    const { renderPlan } = await import('../render/plan.ts');
    const documents = await readDocuments(flags.filename);
    const { drafts, ignored } = parseDrafts(documents, fileName(flags.filename), flags.agentNamespace);
    const report = await withConnection(flags, (connection) => plan(connection, { sets: drafts }));
    report.warnings.push(...ignored);
    print(flags, report, renderPlan);
    if (flags.check && report.changes.some(({ deletes }) => deletes)) process.exitCode = 2;
  });
