/** What is wrong with a template, and where. Messages name types and never values, which may be a Secret's. */
export class TemplateError extends Error {
  /** An index into the template's text. */
  readonly offset: number;

  constructor(message: string, offset: number, options?: ErrorOptions) {
    super(message, options);
    this.offset = offset;
  }
}

/** A function or an operator cannot work on what it was given. The caller adds the position. */
export class ValueError extends Error {}

export function refuse(message: string): never {
  throw new ValueError(message);
}
