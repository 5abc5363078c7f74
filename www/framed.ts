// What the page does inside the frame of embed.js.

/** While one of these shows, Esc is its own. */
const ESCAPABLE = 'dialog[open], :popover-open, .side.open, .composer-submit.stop, .inspector, .message textarea';

export function followFrame(): void {
  if (window.parent === window) return;
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key === 'Escape' && !event.shiftKey && !event.isComposing && !document.querySelector(ESCAPABLE)) window.parent.postMessage('tabloom:close', '*');
  };
  addEventListener('keydown', closeOnEscape, { capture: true });
  // As `PageRoute::go` does, links add nothing to the history of the page around the frame.
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>('a[href^="#"]');
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    location.replace(link.href);
  });
  resumeChat();
  addEventListener('focus', () => {
    if (document.activeElement === document.body && !matchMedia('(pointer: coarse)').matches) document.querySelector<HTMLElement>('.composer textarea')?.focus();
  });
}

/** Each page of the host has a new frame. It opens on the chat of the one before, where the frame has storage. */
function resumeChat(): void {
  const key = `tabloom:${new URL('.', location.href).pathname}:frame`;
  try {
    const { version, data } = JSON.parse(sessionStorage.getItem(key) ?? '{}') as { version?: number; data?: string };
    if (!location.hash && version === 1 && data?.startsWith('#/chat/')) location.replace(data);
    addEventListener('pagehide', () => sessionStorage.setItem(key, JSON.stringify({ version: 1, data: location.hash })));
  } catch {
    // The frame has no storage.
  }
}
