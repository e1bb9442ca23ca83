import type { Period } from '@kascade/operations/journal';

export const periodOptions: { value: Period; text: string }[] = [
  { value: '1h', text: 'Last hour' },
  { value: '24h', text: 'Last 24 hours' },
  { value: '7d', text: 'Last 7 days' },
];
