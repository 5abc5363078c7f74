// Loads the styles that only the parts of the page need, from www/styles/on-use.css.

let loading: Promise<void> | undefined;

function load(): Promise<void> {
  const link = Object.assign(document.createElement('link'), { rel: 'stylesheet', href: 'styles-on-use.css' });
  return new Promise((resolve, reject) => {
    link.onload = () => resolve();
    link.onerror = () => {
      link.remove();
      loading = undefined;
      reject(new Error(`${link.href} did not load`));
    };
    document.head.append(link);
  });
}

/** After a failure, the next call tries again. */
export const loadStyles = () => (loading ??= load());
