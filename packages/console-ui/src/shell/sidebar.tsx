import { Badge } from '../ui/badge.tsx';
import { Swatch } from '../ui/meter.tsx';
import type { Tone } from '../ui/tone.ts';
import type { ConsoleState } from './console-state.ts';
import logo from './logo.svg';
import { Navigation } from './navigation.tsx';

function freshnessOf(state: ConsoleState | undefined): { tone: Tone; text: string } {
  if (!state) return { tone: 'neutral', text: 'Not connected' };
  if (!state.connected) return { tone: 'danger', text: 'Disconnected' };
  if (state.problems.length > 0) return { tone: 'warning', text: 'Incomplete' };
  return state.listing.length > 0 ? { tone: 'info', text: 'Listing' } : { tone: 'good', text: 'Live' };
}

export function Sidebar({ state }: { state: ConsoleState | undefined }) {
  const { tone, text } = freshnessOf(state);
  return (
    <header className="sidebar">
      <div className="brand">
        <img src={logo} alt="" width={32} height={32} />
        <div>
          <strong>Kascade</strong>
          <div className="muted small">{state?.agent}</div>
        </div>
      </div>
      <Navigation waiting={state?.waiting ?? 0} />
      <div className="sidebar-foot cluster muted small">
        <span>
          <Swatch tone={tone} />
          {text}
        </span>
        {state?.readOnly && <Badge tone="neutral">Read-only</Badge>}
      </div>
    </header>
  );
}
