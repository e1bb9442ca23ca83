import { Option } from 'commander';
import { command } from '../command.ts';

export const demoCommand = () =>
  command('demo', {
    description: 'take a narrated tour on a throw-away sandbox',
    flags: [new Option('--keep', 'leave the sandbox up afterwards, with a console').default(false)],
    examples: ['demo', 'demo --keep'],
  }).action(async (flags: { keep: boolean }) => (await import('../demo/tour.ts')).giveTour(flags));
