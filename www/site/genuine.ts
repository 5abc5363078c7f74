// Tells a file of the site from what a host may send in its place, such as a maintenance page with status 200.
import { PAGE } from './files';

/** Code must be of this very version, which its hash proves. An owner may edit the rest, as Publish does. */
export const isCode = (path: string) => /\.(js|wasm)$/.test(path);

const isJson = (text: string) => {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
};

/** For a file that has no hash to match. It reads a copy of the response. */
export async function isGenuine(path: string, response: Response): Promise<boolean> {
  if (!response.ok) return false;
  if (/\.(gguf|bcmap|zip|wasm)$/.test(path)) return !response.headers.get('content-type')?.startsWith('text/html');
  const text = await response.clone().text();
  if (path === PAGE) return text.includes('loader.js') && /<\/html>/i.test(text);
  if (path.endsWith('.html')) return /manual\.css|signed-in\.js|sandbox="allow-scripts"/.test(text) && /<\/html>/i.test(text);
  if (/\.(json|webmanifest)$/.test(path)) return isJson(text);
  if (path.endsWith('.svg')) return text.includes('</svg>') && !/<html/i.test(text);
  if (path.endsWith('.png')) return text.startsWith('PNG', 1) && text.includes('IEND');
  if (path.endsWith('.woff2')) return text.startsWith('wOF2');
  if (path.endsWith('.css') && !/[};/]\s*$/.test(text)) return false;
  return /^\s*[^\s<]/.test(text);
}
