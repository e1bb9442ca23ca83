import { type ReactNode, useEffect, useRef } from 'react';
import './fields.css';

interface CheckboxProps {
  checked: boolean | 'mixed';
  onChange(checked: boolean): void;
  /** Its name, where no text stands beside it. */
  label?: string;
  children?: ReactNode;
}

export function Checkbox({ checked, onChange, label, children }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input
        type="checkbox"
        aria-label={label}
        checked={checked === true}
        ref={(input) => {
          if (input) input.indeterminate = checked === 'mixed';
        }}
        onChange={(event) => onChange(event.target.checked)}
      />
      {children && <span>{children}</span>}
    </label>
  );
}

interface SelectProps<Value> {
  label: string;
  value: Value;
  options: { value: Value; text: string }[];
  onChange(value: NoInfer<Value>): void;
}

export function Select<Value extends string>({ label, value, options, onChange }: SelectProps<Value>) {
  // An address can name a value that is no longer among the options.
  const shown = options.some((it) => it.value === value) ? options : [...options, { value, text: value }];
  return (
    <select
      className="field"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value as Value)}
    >
      {shown.map((option) => (
        <option key={option.value} value={option.value}>
          {option.text}
        </option>
      ))}
    </select>
  );
}

/** The address changes a moment after each key, so the input keeps its own text while it has the focus. */
export function Search({ value, onChange }: { value: string; onChange(value: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      className="field"
      type="search"
      aria-label="Search"
      placeholder="Search by name, kind or tenant"
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
