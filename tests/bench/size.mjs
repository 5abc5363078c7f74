// Measures the npm package as it is downloaded.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const sizes = ['tabloom.js', 'tabloom_bg.wasm'].map((name) => {
  const bytes = readFileSync(new URL(`../../pkg/${name}`, import.meta.url));
  return [`pkg/${name}`, { KB: Math.round(bytes.length / 1000), 'KB gzip': Math.round(gzipSync(bytes).length / 1000) }];
});
console.table(Object.fromEntries(sizes));
