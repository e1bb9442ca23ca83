import { ChevronRight } from 'lucide-react';
import { Link } from 'react-router';
import type { ReportOf } from '../../server/request.ts';
import { useSeesAll } from '../../shell/console-state.ts';
import { Card } from '../../ui/card.tsx';
import { Notice, ToneIcon } from '../../ui/notice.tsx';
import { concernsOf } from './concerns.tsx';

export function Attention({ overview }: { overview: ReportOf<'overview'> }) {
  const seesAll = useSeesAll();
  const concerns = concernsOf(overview);
  if (concerns.length === 0) return seesAll && <Notice tone="good" title="Nothing needs a person" />;
  return (
    <Card title="Needs a person" flush>
      <ul>
        {concerns.map(({ tone, title, detail, link }) => (
          <li key={title} className="card-row concern">
            <ToneIcon tone={tone} />
            <div>
              <strong>{title}</strong>
              <p className="muted">{detail}</p>
            </div>
            {link && (
              <Link to={link.to}>
                {link.text} <ChevronRight size={16} />
              </Link>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
