// Makes dist/help/: an assistant over the manual, packed as a site owner's CI would pack one.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { neededFiles, rewriters } from '../../www/site/copy.js';

const address = process.env.TABLOOM_MANUAL_ADDRESS || '../manual/{page}.html';
const pack = ['pack', '--setup', 'www/help', '--documents', 'docs', '--out', 'dist/help/tabloom-setup.zip', '--address', address];
execFileSync(process.execPath, ['pkg/cli.js', ...pack], { stdio: 'inherit' });

const read = (/** @type {string} */ path) => readFileSync(path, 'utf8');
const files = neededFiles(JSON.parse(read('dist/files.json')), ['chat model']);
for (const { path } of files) cpSync(`dist/${path}`, `dist/help/${path}`);
const { title } = JSON.parse(read('www/help/Configs/site.json'));
for (const [path, rewrite] of Object.entries(rewriters(files, title))) writeFileSync(`dist/help/${path}`, rewrite(read(`dist/${path}`)));
