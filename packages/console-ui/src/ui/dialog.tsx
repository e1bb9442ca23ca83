import * as Radix from '@radix-ui/react-dialog';
import { type ReactNode, useState } from 'react';
import './dialog.css';

interface Props {
  title: string;
  description: string;
  /** The first of them gets the focus, so it should be the harmless one. */
  buttons: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, description, buttons, onClose, children }: Props) {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  const focusFirstButton = (event: Event) => {
    event.preventDefault();
    (event.target as HTMLElement).querySelector<HTMLElement>('footer button')?.focus();
  };
  const returnFocus = () => (opener?.isConnected ? opener : document.querySelector('main'))?.focus();
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Radix's own overlay adds an inline style sheet, which the content policy forbids. */}
        <div className="dialog-backdrop">
          <Radix.Content className="dialog" onOpenAutoFocus={focusFirstButton} onCloseAutoFocus={returnFocus}>
            <header>
              <Radix.Title>{title}</Radix.Title>
              <Radix.Description className="muted">{description}</Radix.Description>
            </header>
            <div className="dialog-body stack">{children}</div>
            <footer className="cluster">{buttons}</footer>
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}
