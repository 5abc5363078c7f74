import { chromium } from 'playwright-core';
import { executable } from './executables.mjs';

/** Starts a Chromium that resolves no name, so it reaches nothing but loopback. */
export function launch() {
  return chromium.launch({
    executablePath: executable('Chromium'),
    headless: !process.env.TABLOOM_HEADED,
    args: ['--disable-gpu', '--disable-quic', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}
