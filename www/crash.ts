// Says that the wasm has crashed, in plain DOM, since nothing that the wasm draws works after that.

/** A panic or a trap is a RuntimeError. A stack overflow is known only by where it was thrown. */
function isCrash(error: unknown): error is Error {
  if (error instanceof WebAssembly.RuntimeError) return true;
  return error instanceof Error && /call stack|recursion/.test(error.message) && /\.wasm/.test(error.stack ?? '');
}

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]>, ...children: Node[]) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** For a chat that crashes the page each time it is opened. */
function reloadElsewhere() {
  history.replaceState(null, '', '#/chat');
  location.reload();
}

function showNotice(error: unknown) {
  if (!isCrash(error) || document.getElementById('crash')) return;
  const notice = element(
    'dialog',
    { id: 'crash', className: 'dialog', ariaLabel: 'Tabloom has crashed' },
    element('h2', { textContent: 'Tabloom has crashed' }),
    element('p', { role: 'alert', textContent: 'A bug has stopped this page. Your chats are saved up to a moment ago. Reload to go on.' }),
    element('pre', { textContent: error.message, tabIndex: 0 }),
    element(
      'div',
      { className: 'dialog-actions' },
      element('button', { textContent: 'Look at the page', onclick: () => notice.remove() }),
      element('button', { textContent: 'Reload in an empty chat', onclick: reloadElsewhere }),
      element('button', { textContent: 'Reload', className: 'primary', autofocus: true, onclick: () => location.reload() }),
    ),
  );
  document.body.append(notice);
  notice.showModal();
}

export function watchForCrashes() {
  addEventListener('error', (event) => showNotice(event.error));
  addEventListener('unhandledrejection', (event) => showNotice(event.reason));
}
