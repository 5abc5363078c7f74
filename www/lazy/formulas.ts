// Typesets TeX as MathML with Temml.
import temml from 'temml';
import 'temml/dist/Temml-Local.css';
import { inSlices } from './lib/slices';

const MOST_CHARACTERS = 10_000;

const href = new URL('formulas.css', import.meta.url).href;
document.head.append(Object.assign(document.createElement('link'), { rel: 'stylesheet', href }));

/** Replaces the element's content, unless the TeX has an error. */
export function typeset(element: HTMLElement, tex: string, displayMode: boolean): void {
  if (tex.length > MOST_CHARACTERS) return;
  inSlices(() => {
    const draft = document.createElement('span');
    try {
      temml.render(tex, draft, { displayMode, throwOnError: true, maxSize: [20, 200] });
      element.replaceChildren(...draft.childNodes);
    } catch (error) {
      element.title = error instanceof Error ? error.message : '';
    }
  });
}
