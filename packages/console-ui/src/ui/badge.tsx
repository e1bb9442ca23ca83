import type { ReactNode } from 'react';
import type { Tone } from './tone.ts';
import './badge.css';

export function Badge({ tone, title, children }: { tone: Tone; title?: string; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}
