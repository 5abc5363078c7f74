// Draws a placeholder as a chip with its variable's label. The text, and so a copy of it, keeps the name.
import { StateEffect, StateField, type Extension, type Range } from '@codemirror/state';
import { Decoration, EditorView, ViewPlugin, WidgetType, type DecorationSet, type ViewUpdate } from '@codemirror/view';
import type { Language } from './languages';

type Labels = ReadonlyMap<string, string>;

export const setLabels = StateEffect.define<Labels>();

/** The label of each name that gets a chip. */
export const labels = StateField.define<Labels>({
  create: () => new Map(),
  update: (old, { effects }) => effects.reduce((now: Labels, effect) => (effect.is(setLabels) ? effect.value : now), old),
});

/** The first group is the name. Doubled braces are matched too, since they open no placeholder. */
const PATTERNS: Partial<Record<Language, RegExp>> = {
  placeholders: /\{\{|\{([\p{L}\p{N}_-]+)\}/gu,
  jinja: /\{\{ *([\p{L}\p{N}_]+) *\}\}/gu,
};

class Chip extends WidgetType {
  readonly #label: string;
  readonly #source: string;

  constructor(label: string, source: string) {
    super();
    this.#label = label;
    this.#source = source;
  }

  override eq(other: Chip): boolean {
    return this.#label === other.#label && this.#source === other.#source;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('span'), { className: 'code-chip', textContent: this.#label, title: this.#source });
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

function find({ state, viewport }: EditorView, pattern: RegExp): DecorationSet {
  const known = state.field(labels);
  if (known.size === 0) return Decoration.none;
  const start = state.doc.lineAt(viewport.from).from;
  const { head } = state.selection.main;
  const found: Range<Decoration>[] = [];
  for (const { 0: source, 1: name, index } of state.sliceDoc(start, viewport.to).matchAll(pattern)) {
    const [from, to] = [start + index, start + index + source.length];
    const label = name && known.get(name);
    // A name that is still being typed between its braces stays text.
    if (label && !(from < head && head < to)) found.push(Decoration.replace({ widget: new Chip(label, source) }).range(from, to));
  }
  return Decoration.set(found);
}

export function chips(language: Language): Extension {
  const pattern = PATTERNS[language];
  if (!pattern) return [];
  return ViewPlugin.define(
    (view) => ({
      found: find(view, pattern),
      update(update: ViewUpdate) {
        const relabelled = update.startState.field(labels) !== update.state.field(labels);
        if (relabelled || update.docChanged || update.selectionSet || update.viewportChanged) this.found = find(update.view, pattern);
      },
    }),
    {
      decorations: (plugin) => plugin.found,
      provide: (plugin) => EditorView.atomicRanges.of((view) => view.plugin(plugin)?.found ?? Decoration.none),
    },
  );
}
