// Highlighting and completion for each language of the editor. The colours are in code-editor.css.
import type { Completion, CompletionSource } from '@codemirror/autocomplete';
import { jinja, jinjaCompletionSource } from '@codemirror/lang-jinja';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, LanguageSupport, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export type Language = 'placeholders' | 'jinja' | 'json' | 'text';

export interface Variable {
  name: string;
  detail: string;
  help: string;
}

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.variableName, tags.propertyName], class: 'code-name' },
    { tag: [tags.keyword, tags.bool, tags.null, tags.number], class: 'code-keyword' },
    { tag: tags.string, class: 'code-string' },
    { tag: [tags.comment, tags.brace, tags.escape], class: 'code-quiet' },
  ]),
);

const prose = StreamLanguage.define({
  token(stream) {
    stream.skipToEnd();
    return null;
  },
});

const placeholders = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^(?:\{\{|\}\})/)) return 'escape';
    if (stream.match(/^\{[\p{L}\p{N}_-]+(?:\[[^\]{}]+\])*\}/u)) return 'variableName';
    stream.next();
    stream.eatWhile(/[^{}]/);
    return null;
  },
});

export function support(language: Language): Extension {
  switch (language) {
    case 'placeholders':
      return [placeholders, colours];
    case 'jinja':
      return [jinja({ base: new LanguageSupport(prose) }), colours];
    case 'json':
      return [json(), colours, lineNumbers(), bracketMatching()];
    case 'text':
      return [];
  }
}

/** Variables are offered in Jinja2's tags, and after a `{` in every other language. */
export function completionSource(language: Language, variables: () => Variable[]): CompletionSource {
  const options = (): Completion[] =>
    variables().map(({ name, detail, help }, index) => ({ label: name, detail, info: help || undefined, boost: Math.max(99 - index, 1) }));
  if (language === 'jinja') return (context) => jinjaCompletionSource({ variables: options() })(context);
  return (context) => {
    const typed = context.matchBefore(/\{[\w-]*/);
    if (!typed) return null;
    const closing = context.state.sliceDoc(context.pos, context.pos + 1) === '}' ? '' : '}';
    const closed = options().map((option) => ({ ...option, apply: option.label + closing }));
    return { from: typed.from + 1, options: closed, validFor: /^[\w-]*$/ };
  };
}
