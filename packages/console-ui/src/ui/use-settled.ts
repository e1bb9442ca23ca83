import { useEffect, useState } from 'react';

/** The value, once it has stayed the same for a moment: for asking the server about what is being typed. */
export function useSettled<Value>(value: Value, delayMs: number): Value {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => settle(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
