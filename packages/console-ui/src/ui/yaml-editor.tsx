import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef, useState } from 'react';

const theme = EditorView.theme({
  '&': { maxHeight: '70vh', fontSize: '0.8125rem', borderTop: '1px solid var(--line)' },
  '&.cm-focused': { outline: 'none', borderTopColor: 'var(--accent)' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: 1.6 },
  '.cm-content': { minHeight: '14rem', padding: '0.5rem 0', caretColor: 'var(--text) !important' },
  '.cm-gutters': { border: 'none', padding: '0 0.5rem', background: 'var(--surface)', color: 'var(--text-muted)' },
});

const highlighting = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent)' },
  { tag: [tags.comment, tags.punctuation], color: 'var(--text-muted)' },
]);

interface Props {
  label: string;
  /** Read once. Give the editor another `key` to start over. */
  initialText: string;
  onChange(text: string): void;
}

/** Tab is not bound, so that it leaves the editor. */
export function YamlEditor({ label, initialText, onChange }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [doc] = useState(initialText);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    // In a shadow root CodeMirror adopts its styles. Elsewhere it inlines them, which the content policy forbids.
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: 'open' });
    const view = new EditorView({
      doc,
      root,
      parent: root,
      extensions: [
        yaml(),
        lineNumbers(),
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        theme,
        syntaxHighlighting(highlighting),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && report(state.doc.toString())),
      ],
    });
    return () => view.destroy();
  }, [doc, label]);

  return <div ref={host} />;
}
