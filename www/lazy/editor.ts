// A CodeMirror editor. What it completes and what it marks come from src/ui/widgets/code_editor.rs.
import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { search, searchKeymap } from '@codemirror/search';
import { Annotation, Compartment, type Text } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { completionSource, support, type Language, type Variable } from './lib/languages';

interface Mark {
  message: string;
  severity: 'error' | 'warning';
  /** Counted from 1, with columns in code points. */
  position: { line: number; column: number };
}

const fromPage = Annotation.define<true>();

class Editor {
  readonly #view: EditorView;
  readonly #mode = new Compartment();
  readonly #variables: () => Variable[];

  constructor(parent: HTMLElement, doc: string, onChange: (text: string) => void, variables: () => Variable[]) {
    this.#variables = variables;
    const extensions = [
      history(),
      search({ top: true }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.lineWrapping,
      this.#mode.of([]),
      EditorView.updateListener.of(({ transactions, state }) => {
        if (transactions.some((it) => it.docChanged && !it.annotation(fromPage))) onChange(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, doc, extensions });
  }

  configure(label: string, hint: string, language: Language): void {
    const effects = this.#mode.reconfigure([
      support(language),
      autocompletion({ override: [completionSource(language, this.#variables)], icons: false }),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      hint ? placeholder(hint) : [],
    ]);
    this.#view.dispatch({ effects });
  }

  setText(text: string): void {
    const { state } = this.#view;
    const insert = state.toText(text);
    if (insert.eq(state.doc)) return;
    this.#view.dispatch({ changes: { from: 0, to: state.doc.length, insert }, annotations: fromPage.of(true) });
  }

  setMarks(marks: Mark[]): void {
    const { state } = this.#view;
    this.#view.dispatch(setDiagnostics(state, marks.map((mark) => diagnostic(state.doc, mark))));
  }

  destroy(): void {
    this.#view.destroy();
  }
}

/** Underlines the word at the mark's position. */
function diagnostic(doc: Text, { message, severity, position }: Mark): Diagnostic {
  const line = doc.line(Math.min(Math.max(position.line, 1), doc.lines));
  const before = [...line.text].slice(0, Math.max(position.column - 1, 0)).join('');
  const word = /^(?:[\p{L}\p{N}_-]+|.)/u.exec(line.text.slice(before.length))?.[0] ?? '';
  const from = line.from + before.length;
  return { from, to: from + word.length, message, severity };
}

export function create(...args: ConstructorParameters<typeof Editor>): Editor {
  return new Editor(...args);
}
