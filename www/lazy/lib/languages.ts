// Highlighting for each language of the editor. The colours are in code-editor.css.
import { jinja } from '@codemirror/lang-jinja';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, LanguageSupport, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export type Language = 'placeholders' | 'jinja' | 'json' | 'text';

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
