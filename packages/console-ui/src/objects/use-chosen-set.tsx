import { useConsoleState } from '../shell/console-state.ts';
import { Select } from '../ui/fields.tsx';

/** The set that the address names, or else the first, and a menu to choose another. */
export function useChosenSet(named: string, choose: (set: string) => void) {
  const { sets } = useConsoleState();
  const set = named || sets[0];
  const options = sets.map((name) => ({ value: name, text: `Set: ${name}` }));
  return { set, menu: set && <Select label="Set" value={set} options={options} onChange={choose} /> };
}
