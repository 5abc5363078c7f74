// TABLOOM_WILMER_DATA is the folder that holds WilmerAI's own files.
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const DATA = process.env.TABLOOM_WILMER_DATA;

/** The shipped configuration, as Buffers by path. */
export function shipped(prefix = '') {
  const root = join(DATA, 'wilmer-configs');
  const paths = readdirSync(root, { recursive: true }).filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(paths.map((path) => [prefix + path, readFileSync(join(root, path))]));
}
