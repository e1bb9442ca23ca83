import { Unplug } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Empty } from '../ui/placeholder.tsx';
import { capitalized } from '../ui/words.ts';
import { Loaded } from './loaded.tsx';

/** As {@link Loaded}. The console can do without NATS, so its absence is no alarm. */
export function FromJournal<Report>(props: ComponentProps<typeof Loaded<Report>>) {
  const { error } = props.query;
  if (error?.code !== 'no-journal') return <Loaded {...props} />;
  return (
    <Empty icon={Unplug} title="History is not available">
      {capitalized(error.message)}. Start the console with <code>--nats-url</code> to see it. All else works without.
    </Empty>
  );
}
