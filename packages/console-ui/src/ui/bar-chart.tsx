import { useState } from 'react';
import { Swatch } from './meter.tsx';
import type { Tone } from './tone.ts';
import { number } from './words.ts';
import './bar-chart.css';

interface Bar<Name extends string> {
  from: number;
  label: string;
  counts: Record<Name, number>;
}

interface Props<Name extends string> {
  series: readonly { name: Name; tone: Tone }[];
  bars: Bar<Name>[];
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The top of the axis: a round number whose half is whole. */
function roundUp(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10) * magnitude;
}

/** Stacked bars. The legend gives the totals, or the counts of the bar under the pointer. */
export function BarChart<Name extends string>({ series, bars }: Props<Name>) {
  const [pointedAt, pointAt] = useState<number>();
  const heightOf = ({ counts }: Bar<Name>) => sum(series.map(({ name }) => counts[name]));
  const top = roundUp(Math.max(...bars.map(heightOf)));
  const pointed = pointedAt === undefined ? undefined : bars[pointedAt];
  const countOf = (name: Name) => pointed?.counts[name] ?? sum(bars.map(({ counts }) => counts[name]));
  const describe = (bar: Bar<Name>) => `${bar.label}: ${series.map(({ name }) => `${bar.counts[name]} ${name}`)}`;
  const description = bars.filter(heightOf).map(describe).join('; ') || 'nothing';

  return (
    <figure className="chart">
      <figcaption className="chart-legend">
        {series.map(({ name, tone }) => (
          <span key={name}>
            <Swatch tone={tone} />
            <strong>{number(countOf(name))}</strong> {name}
          </span>
        ))}
        {pointed && <span className="muted">from {pointed.label}</span>}
      </figcaption>
      <div className="chart-scale" aria-hidden>
        <span>{number(top)}</span>
        <span>{number(top / 2)}</span>
        <span>0</span>
      </div>
      <div className="chart-bars" role="img" aria-label={description} onPointerLeave={() => pointAt(undefined)}>
        {bars.map(({ from, counts }, index) => (
          <div key={from} onPointerEnter={() => pointAt(index)}>
            {series.map(
              ({ name, tone }) =>
                counts[name] > 0 && (
                  <span key={name} data-tone={tone} style={{ height: `${(100 * counts[name]) / top}%` }} />
                ),
            )}
          </div>
        ))}
      </div>
      <div className="chart-times" aria-hidden>
        <span>{bars[0]?.label}</span>
        <span>{bars[Math.floor(bars.length / 2)]?.label}</span>
        <span>now</span>
      </div>
    </figure>
  );
}
