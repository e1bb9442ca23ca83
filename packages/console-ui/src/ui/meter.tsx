import type { Tone } from './tone.ts';
import './meter.css';

interface Props {
  label: string;
  parts: { name: string; tone: Tone; count: number }[];
  /** Default: the sum of the parts. */
  total?: number;
}

/** A bar of parts. The smallest part stays visible. */
export function Meter({ label, parts, total = 0 }: Props) {
  const rest = total - parts.reduce((sum, { count }) => sum + count, 0);
  return (
    <div className="meter" role="img" aria-label={label}>
      {parts.map(({ name, tone, count }) => count > 0 && <span key={name} data-tone={tone} style={{ flex: count }} />)}
      {rest > 0 && <span style={{ flex: rest }} />}
    </div>
  );
}

/** The colour of a part of a meter or chart, for its legend. */
export const Swatch = ({ tone }: { tone: Tone }) => <span className="swatch" data-tone={tone} />;
