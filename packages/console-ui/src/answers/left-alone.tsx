import type { Noted } from '@kascade/operations';
import { placeOf } from '../objects/object-link.tsx';
import { nameOf } from '../objects/object-name.tsx';
import { Notice } from '../ui/notice.tsx';
import { useFirst } from '../ui/show-more.tsx';
import { counted } from '../ui/words.ts';

export function LeftAlone({ objects }: { objects: Noted[] }) {
  const { shown, more } = useFirst(objects, 10);
  if (objects.length === 0) return null;
  return (
    <Notice tone="warning" title={`${counted(objects.length, 'object is', 'objects are')} left alone`}>
      {shown.map((noted) => (
        <p key={JSON.stringify(noted.object)}>
          {nameOf(noted.object)} <span className="muted">{placeOf(noted)}</span>: {noted.reason}
        </p>
      ))}
      {more}
    </Notice>
  );
}
