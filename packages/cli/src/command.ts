import { Command, type Option } from 'commander';

interface Help {
  description: string;
  flags?: Option[];
  /** Command lines, less the word `kascade`. */
  examples: string[];
  /** What the exit code means, where it is more than 0 for success and 1 for failure. */
  exitCodes?: string;
}

/** A command with its flags and help. Its action should import what it needs, so that other commands start quickly. */
export function command(name: string, { description, flags = [], examples, exitCodes }: Help): Command {
  const built = new Command(name).description(description);
  for (const flag of flags) built.addOption(flag);
  const lines = examples.map((example) => `  kascade ${example}`);
  return built.addHelpText(
    'after',
    `\nExamples:\n${lines.join('\n')}${exitCodes ? `\n\nExit codes: ${exitCodes}` : ''}`,
  );
}
