/**
 * A `ref` for what may leave the page while it has the focus. That then passes to the nearest link that stays, and never
 * to a button, which one more Enter would press.
 */
export const passFocusOn = (element: HTMLElement | null) => () => {
  if (!element || element !== document.activeElement) return;
  const page = element.closest('main');
  const links = [...(page?.querySelectorAll<HTMLElement>('a[href]') ?? [])];
  const after = links.filter((it) => element.compareDocumentPosition(it) & Node.DOCUMENT_POSITION_FOLLOWING);
  // React lets go of a ref before it removes anything.
  queueMicrotask(() => ([...after, ...links.reverse()].find((it) => it.isConnected) ?? page)?.focus());
};
