// Images as a person brings them into the chat.
import { textbox } from './page.mjs';

/** Draws an image of one colour, and returns its `data:` URI. */
export const drawImage = (page, { colour = 'teal', width = 64, height = 48, type = 'image/png' } = {}) =>
  page.evaluate(
    ([colour, width, height, type]) => {
      const canvas = Object.assign(document.createElement('canvas'), { width, height });
      Object.assign(canvas.getContext('2d'), { fillStyle: colour }).fillRect(0, 0, width, height);
      return canvas.toDataURL(type);
    },
    [colour, width, height, type],
  );

/** `how` is `paste` or `drop`. */
export async function bringImage(page, uri, name = 'image.png', how = 'paste') {
  const bring = (box, [uri, name, how]) => {
    const [, type, base64] = uri.match(/^data:(.*);base64,(.*)$/);
    const data = new DataTransfer();
    data.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
    const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
    box.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init));
  };
  await textbox(page, 'Message').evaluate(bring, [uri, name, how]);
}

export const thumbnail = (scope, name) => scope.getByRole('img', { name, exact: true });

/** The URIs of the images in a request of OpenAI's format. */
export const imagesSent = ({ body }) =>
  body.messages.flatMap(({ content }) => (Array.isArray(content) ? content : [])).flatMap((part) => part.image_url?.url ?? []);
