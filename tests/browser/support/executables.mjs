// Finds the browsers. Run with a browser's name, it exits with 0 if that one is there.
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const BROWSERS = {
  Chromium: { setting: 'TABLOOM_CHROMIUM', names: ['chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'], app: 'Google Chrome' },
  Firefox: { setting: 'TABLOOM_FIREFOX', names: ['firefox-esr', 'firefox'], app: 'Firefox' },
};

function find(browser) {
  const { setting, names, app } = BROWSERS[browser];
  const folders = [...process.env.PATH.split(delimiter), `/Applications/${app}.app/Contents/MacOS`];
  return process.env[setting] ?? names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function executable(browser) {
  const path = find(browser);
  if (!path) throw new Error(`${browser} is not on PATH. Install it, or set ${BROWSERS[browser].setting} to its path.`);
  return path;
}

if (fileURLToPath(import.meta.url) === resolve(process.argv[1] ?? '')) process.exit(find(process.argv[2]) ? 0 : 1);
