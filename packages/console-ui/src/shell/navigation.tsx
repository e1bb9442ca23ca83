import { Boxes, FlaskConical, Inbox, LayoutDashboard, RefreshCw } from 'lucide-react';
import { NavLink } from 'react-router';
import { Badge } from '../ui/badge.tsx';
import { number } from '../ui/words.ts';
import './navigation.css';

const destinations = [
  { to: '/', name: 'Overview', Icon: LayoutDashboard },
  { to: '/inbox', name: 'Inbox', Icon: Inbox },
  { to: '/objects', name: 'Objects', Icon: Boxes },
  { to: '/sync', name: 'Sync', Icon: RefreshCw },
  { to: '/what-if', name: 'What if', Icon: FlaskConical },
];

export function Navigation({ waiting }: { waiting: number }) {
  return (
    <nav className="navigation" aria-label="Pages">
      {destinations.map(({ to, name, Icon }) => (
        <NavLink key={to} to={to}>
          <Icon size={18} />
          {name}
          {to === '/inbox' && waiting > 0 && <Badge tone="warning">{number(waiting)}</Badge>}
        </NavLink>
      ))}
    </nav>
  );
}
