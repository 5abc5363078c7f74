// Colours slices of code with highlight.js, each when it first comes into view.
import type { Emitter } from 'highlight.js';
import hljs from 'highlight.js/lib/common';
import dart from 'highlight.js/lib/languages/dart';
import django from 'highlight.js/lib/languages/django';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import dos from 'highlight.js/lib/languages/dos';
import elixir from 'highlight.js/lib/languages/elixir';
import haskell from 'highlight.js/lib/languages/haskell';
import powershell from 'highlight.js/lib/languages/powershell';
import scala from 'highlight.js/lib/languages/scala';
import { inSlices } from './lib/slices';

/** Longer slices are minified code or data, on which the grammars are slow. */
const MOST_CHARACTERS = 12_000;

/** Builds DOM nodes where highlight.js would write HTML text. */
class NodeEmitter implements Emitter {
  readonly root = document.createDocumentFragment();
  #current: ParentNode = this.root;

  startScope(scope: string) {
    const span = document.createElement('span');
    span.className = `hljs-${scope.split('.')[0]}`;
    this.#current = this.#current.appendChild(span);
  }

  endScope() {
    this.#current = this.#current.parentNode ?? this.root;
  }

  addText(text: string) {
    if (text) this.#current.append(text);
  }

  __addSublanguage(inner: NodeEmitter) {
    this.#current.append(inner.root);
  }

  // highlight.js calls these two as well, though its interface leaves them out.
  openNode = this.startScope;
  closeNode = this.endScope;
  finalize() {}
  toHTML = () => '';
}

hljs.configure({ __emitter: NodeEmitter });
for (const [name, grammar] of Object.entries({ dart, django, dockerfile, dos, elixir, haskell, powershell, scala })) {
  hljs.registerLanguage(name, grammar);
}
hljs.registerAliases('jinja2', { languageName: 'django' });

const languages = new WeakMap<Element, string>();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    observer.unobserve(target);
    inSlices(() => colour(target));
  }
});

export function highlight(slice: Element, language: string): void {
  if (!hljs.getLanguage(language)) return;
  languages.set(slice, language);
  observer.observe(slice);
}

function colour(slice: Element): void {
  const code = slice.textContent;
  const language = languages.get(slice);
  if (!language || code.length > MOST_CHARACTERS) return;
  const { root } = hljs.highlight(code, { language, ignoreIllegals: true })._emitter as NodeEmitter;
  // A grammar that fails half way leaves part of the text out.
  if (root.textContent === code) slice.replaceChildren(root);
}
