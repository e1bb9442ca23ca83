import type { ComponentProps } from 'react';
import './button.css';

interface Props extends ComponentProps<'button'> {
  variant?: 'plain' | 'primary' | 'danger' | 'quiet';
  small?: boolean;
}

export function Button({ variant = 'plain', small, ...rest }: Props) {
  return <button type="button" className="button" data-variant={variant} data-small={small} {...rest} />;
}
