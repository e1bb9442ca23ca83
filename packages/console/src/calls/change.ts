import type { Forecast } from '@kascade/operations';

/** What a page shows of a forecast. The settings would be most of its size. */
export const changeOf = ({ settings: _, ...change }: Forecast) => change;
