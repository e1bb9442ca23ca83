/** What a colour means. An element with `data-tone` gets the variables `--tone`, `--tone-soft` and `--tone-mark`. */
export type Tone = 'neutral' | 'good' | 'info' | 'warning' | 'danger';
