// Exits with 0 if the folder that is given holds each of our npm packages at its locked version.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** @param {string} path */
const read = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined);

const { packages } = read('package-lock.json');
const paths = Object.keys(packages[''].devDependencies).map((name) => `node_modules/${name}`);
const installed = paths.every((path) => read(join(process.argv[2] ?? '.', path, 'package.json'))?.version === packages[path].version);
process.exit(installed ? 0 : 1);
