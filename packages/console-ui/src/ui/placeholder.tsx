import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import './placeholder.css';

/** Stands where there is nothing to show: says why, and what to do. */
export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="placeholder">
      <Icon size={28} strokeWidth={1.5} />
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Loading({ children }: { children: ReactNode }) {
  return (
    <div className="placeholder" role="status">
      <LoaderCircle size={22} className="spinner" />
      <p>{children}</p>
    </div>
  );
}
