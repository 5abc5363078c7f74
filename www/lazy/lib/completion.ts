// Offers variables. Which ones fit what is typed, and in what order, is decided in src/app/suggestions.rs.
import { insertCompletionText, pickedCompletion, type Completion, type CompletionContext, type CompletionResult, type CompletionSource } from '@codemirror/autocomplete';
import { jinjaCompletionSource } from '@codemirror/lang-jinja';
import type { EditorState } from '@codemirror/state';
import type { Language } from './languages';

interface Variable {
  name: string;
  /** As Jinja2 has it. */
  expression: string;
  /** Empty if it has none. */
  label: string;
  detail: string;
  help: string;
}

export type FindVariables = (typed: string) => Variable[];

/** What to put in place of the typed words, and how much of the text after them that replaces too. */
type Writer = (variable: Pick<Variable, 'name' | 'expression'>, after: string) => [text: string, replaced: number];

/** Up to a few words. */
const WORDS = /^(?:[\p{L}\p{N}_-][\p{L}\p{N}_' -]{0,60})?$/u;
const NAME = /^[\p{L}\p{N}_]*$/u;

const closePlaceholder: Writer = ({ name }, after) => [`${name}}`, after.startsWith('}') ? 1 : 0];

const closeExpression: Writer = ({ expression }, after) => {
  const closing = /^ *\}\}/.exec(after)?.[0];
  const goesOn = closing === undefined && /^[^{]*\}\}/.test(after);
  return goesOn ? [expression, 0] : [`${expression} }}`, closing?.length ?? 0];
};

const opened = (opening: string, write: Writer): Writer => (variable, after) => write({ ...variable, expression: opening + variable.expression }, after);

function option(variable: Variable, write: Writer): Completion {
  const { name, label, detail, help } = variable;
  return {
    label: label || name,
    detail: [label && name, detail].filter(Boolean).join(' · '),
    info: help || undefined,
    apply(view, completion, from, to) {
      const [text, replaced] = write(variable, view.state.sliceDoc(to, view.state.doc.lineAt(to).to));
      view.dispatch({ ...insertCompletionText(view.state, text, from, to + replaced), annotations: pickedCompletion.of(completion) });
    },
  };
}

/** The variables that fit the text from `from` to the cursor, for as long as `allowed` matches it. */
function offer(find: FindVariables, context: CompletionContext, from: number, allowed: RegExp, write: Writer): CompletionResult | null {
  const typed = context.state.sliceDoc(from, context.pos);
  const options = allowed.test(typed) ? find(typed).map((variable) => option(variable, write)) : [];
  if (options.length === 0) return null;
  return { from, options, filter: false, update: (_, start, __, next) => (next.pos < start ? null : offer(find, next, start, allowed, write)) };
}

const lineBefore = (state: EditorState, at: number): string => state.sliceDoc(Math.max(state.doc.lineAt(at).from, at - 200), at);

function inPlainText(find: FindVariables, context: CompletionContext): CompletionResult | null {
  const [, braces = '', typed = ''] = /(\{+)([^{}]*)$/.exec(lineBefore(context.state, context.pos)) ?? [];
  // Two braces stand for one that opens nothing.
  const afterBrace = braces.length % 2 === 1 ? offer(find, context, context.pos - typed.length, WORDS, closePlaceholder) : null;
  return afterBrace ?? (context.explicit ? offer(find, context, context.pos, WORDS, ({ name }) => [`{${name}}`, 0]) : null);
}

function inJinja(find: FindVariables, context: CompletionContext): ReturnType<CompletionSource> {
  const before = lineBefore(context.state, context.pos);
  const [expression, space, typed = ''] = /\{\{( *)([\p{L}\p{N}_]*)$/u.exec(before) ?? [];
  const atStart = expression ? offer(find, context, context.pos - typed.length, NAME, opened(space ? '' : ' ', closeExpression)) : null;
  if (atStart) return atStart;
  const isInTag = /\{[{%#](?:(?![}%#]\}).)*$/.test(before);
  if (context.explicit && !isInTag) return offer(find, context, context.pos, WORDS, ({ expression }) => [`{{ ${expression} }}`, 0]);
  const variables = find('').map(({ name, expression, label, detail, help }, index) => ({ label: name, apply: expression, detail: label || detail, info: help || undefined, boost: Math.max(99 - index, 1) }));
  return jinjaCompletionSource({ variables })(context);
}

/** Variables are offered in Jinja2's tags, after a `{` in every other language, and anywhere on request. */
export function completionSource(language: Language, find: FindVariables): CompletionSource {
  return (context) => (language === 'jinja' ? inJinja(find, context) : inPlainText(find, context));
}
