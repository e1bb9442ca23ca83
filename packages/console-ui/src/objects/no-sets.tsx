import { Layers } from 'lucide-react';
import { useConsoleState } from '../shell/console-state.ts';
import { Empty } from '../ui/placeholder.tsx';

export function NoSets() {
  return (
    <Empty icon={Layers} title="There is no CopySet">
      Apply one in the namespace <code>{useConsoleState().agentNamespace}</code>, or start the console with another{' '}
      <code>--agent-namespace</code>.
    </Empty>
  );
}
