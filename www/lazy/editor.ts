// A CodeMirror editor. What it completes and what it marks come from src/ui/widgets/code_editor.rs.
import { autocompletion, closeCompletion, startCompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { search, searchKeymap } from '@codemirror/search';
import { Annotation, Compartment, type Text } from '@codemirror/state';
import { EditorView, keymap, placeholder, tooltips, type Rect } from '@codemirror/view';
import { chips, labels, setLabels } from './lib/chips';
import { completionSource, type FindVariables } from './lib/completion';
import { support, type Language } from './lib/languages';

/** Counted from 1, with columns in code points. */
interface Position {
  line: number;
  column: number;
}

interface Mark {
  message: string;
  severity: 'error' | 'warning';
  position: Position;
}

const fromPage = Annotation.define<true>();

/** A list that scrolls has to be focusable. The arrow keys work it, so Tab closes it and moves on. */
const scrollingList = [
  EditorView.updateListener.of(({ view }) => view.dom.querySelector('.cm-tooltip-autocomplete > ul')?.setAttribute('tabindex', '0')),
  EditorView.domEventObservers({
    keydown({ key }, view) {
      if (key === 'Tab') closeCompletion(view);
    },
  }),
];

class Editor {
  readonly #view: EditorView;
  readonly #mode = new Compartment();
  readonly #history = new Compartment();
  #variables: FindVariables;

  constructor(parent: HTMLElement, doc: string, onChange: (text: string) => void, variables: FindVariables) {
    this.#variables = variables;
    const extensions = [
      this.#history.of(history()),
      search({ top: true }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.lineWrapping,
      tooltips({ tooltipSpace }),
      labels,
      scrollingList,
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
      chips(language),
      autocompletion({ override: [completionSource(language, (typed) => this.#variables(typed))], icons: false }),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      hint ? placeholder(hint) : [],
    ]);
    this.#view.dispatch({ effects });
  }

  /**
   * Replaces only what differs, so the cursor keeps its place, or comes to stand after the change.
   * A text from outside may be another field's, so the editor's own undo starts afresh.
   */
  setText(text: string): void {
    const { state } = this.#view;
    const insert = state.toText(text);
    if (insert.eq(state.doc)) return;
    const change = difference(state.doc.toString(), insert.toString());
    const changes = state.changes(change);
    const { head } = state.selection.main;
    const isInside = head > change.from && head < change.to;
    this.#view.dispatch({
      changes,
      selection: isInside ? { anchor: change.from + change.insert.length } : state.selection.map(changes, 1),
      effects: this.#history.reconfigure([]),
      annotations: fromPage.of(true),
    });
    this.#view.dispatch({ effects: this.#history.reconfigure(history()) });
  }

  /** The variables to draw as chips: each name with its label. */
  setChips(named: [string, string][]): void {
    this.#view.dispatch({ effects: setLabels.of(new Map(named)) });
  }

  offerVariables(): void {
    this.#view.focus();
    // CodeMirror closes the list 10 ms after it has lost the focus, and a tap is quicker than that.
    setTimeout(() => startCompletion(this.#view), 20);
  }

  focus(position: Position | null): void {
    const { doc, selection } = this.#view.state;
    const anchor = position ? offset(doc, position) : selection.main.head;
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    this.#view.focus();
  }

  setMarks(marks: Mark[]): void {
    const { state } = this.#view;
    this.#view.dispatch(setDiagnostics(state, marks.map((mark) => diagnostic(state.doc, mark))));
  }

  destroy(): void {
    // A pending completion still runs later, when the page's callback has already been freed.
    this.#variables = () => [];
    this.#view.destroy();
  }
}

/** A panel that scrolls would cut off what reaches out of it. */
function tooltipSpace({ dom }: EditorView): Rect {
  const { clientWidth, clientHeight } = document.documentElement;
  return dom.closest('.panel-body')?.getBoundingClientRect() ?? { left: 0, top: 0, right: clientWidth, bottom: clientHeight };
}

/** The one span of `before` that has to be replaced to give `after`. It splits no surrogate pair. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const splitsPair = (at: number) => /[\udc00-\udfff]/.test(before.charAt(at));
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  if (start > 0 && splitsPair(start)) start--;
  while (end < shorter - start && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  if (splitsPair(before.length - end)) end--;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}

function offset(doc: Text, position: Position): number {
  const line = doc.line(Math.min(Math.max(position.line, 1), doc.lines));
  return line.from + [...line.text].slice(0, Math.max(position.column - 1, 0)).join('').length;
}

/** Underlines the word at the mark's position. */
function diagnostic(doc: Text, { message, severity, position }: Mark): Diagnostic {
  const from = offset(doc, position);
  const word = /^(?:[\p{L}\p{N}_-]+|.)/u.exec(doc.sliceString(from, doc.lineAt(from).to))?.[0] ?? '';
  return { from, to: from + word.length, message, severity };
}

export function create(...args: ConstructorParameters<typeof Editor>): Editor {
  return new Editor(...args);
}
