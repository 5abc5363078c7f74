// Reads which of the crate's files name which others.
import { readdirSync, readFileSync } from 'node:fs';

/** @typedef {{ file: string, line: number, from: string[], to: string[] }} Import Modules are paths from the crate's root. */

const NO_CODE = /\/\/.*|r(#+)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'/g;
const USE = /\b(pub(?:\([^)]*\))? )?use ([^;]+);/g;
const DEFINITION = /\b(?:struct|enum|trait|type|const|static|fn|macro_rules!|split!\(\w+, pub\S*) (\w+)/g;
const PATH = /(?<![\w:]|\(in )[a-z_]+(?:::\w+)+/g;

/** @param {string} text */
const blank = (text) => text.replace(/[^\n]/g, ' ');

/**
 * `a::{b, c as d}` gives `a::b` and `a::c`, each with the name that it gets.
 * @param {string} tree
 */
function flatten(tree) {
  /** @type {{ path: string[], name: string }[]} */
  const leaves = [];
  /** @type {string[][]} */
  const groups = [[]];
  for (const [, text = '', mark] of `${tree},`.matchAll(/([^{},]*)([{},])/g)) {
    const [written = '', alias] = text.trim().split(/\s+as\s+/);
    const path = [...(groups.at(-1) ?? []), ...written.split('::').filter((segment) => segment && segment !== 'self')];
    if (mark === '{') groups.push(path);
    else if (written) leaves.push({ path, name: alias ?? path.at(-1) ?? '' });
    if (mark === '}') groups.pop();
  }
  return leaves;
}

/**
 * Every import in `folder`, with re-exports followed to the module that defines the item.
 * @param {string} folder
 * @returns {Import[]}
 */
export function readImports(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.rs'));
  const moduleOf = (/** @type {string} */ file) => file.replace(/(mod|^lib)?\.rs$/, '').split('/').filter(Boolean);
  const modules = new Set(files.map((file) => moduleOf(file).join('::')));
  /** @type {Set<string>} */
  const defined = new Set();
  /** @type {Map<string, string[]>} */
  const aliases = new Map();
  /** @type {Import[]} */
  const imports = [];
  /** For each module, the one in `released` whose items it passes on. @type {Map<string, string[]>} */
  const passedOn = new Map();

  for (const file of files) {
    const from = moduleOf(file);
    /** @param {string[]} path */
    const absolute = ([first = '', ...rest]) => {
      if (first === 'crate') return rest;
      const local = [...from, first].join('::');
      if (first !== 'super') return modules.has(local) || aliases.has(local) ? [...from, first, ...rest] : undefined;
      const levels = 1 + rest.filter((segment) => segment === 'super').length;
      return [...from.slice(0, -levels), ...rest.slice(levels - 1)];
    };
    const code = readFileSync(`${folder}/${file}`, 'utf8').replace(NO_CODE, blank);
    for (const [, name = ''] of code.matchAll(DEFINITION)) defined.add([...from, name].join('::'));
    const add = (/** @type {number} */ index, /** @type {string[] | undefined} */ to) =>
      to && imports.push({ file: `${folder}/${file}`, line: code.slice(0, index).split('\n').length, from, to });

    for (const { index, 1: isExport, 2: tree = '' } of code.matchAll(USE)) {
      for (const { path, name } of flatten(tree)) {
        const to = absolute(path);
        if (!to) continue;
        if (isExport && name === '*' && to[0] === 'released') {
          passedOn.set(from.join('::'), to.slice(0, -1));
          continue;
        }
        if (name === '*' && !isExport && modules.has(to.slice(0, -1).join('::'))) {
          throw new Error(`${folder}/${file} imports with *, which hides what it uses. Name the items.`);
        }
        aliases.set([...from, name].join('::'), to);
        // Passing on a child's item is no use of it.
        if (!isExport || path[0] === 'crate' || path[0] === 'super') add(index, to);
      }
    }
    for (const { index, 0: path } of code.replace(USE, blank).matchAll(PATH)) add(index, absolute(path.split('::')));
  }

  /** @returns {string[]} */
  const definer = (/** @type {string[]} */ path) => {
    const depth = path.findIndex((_, last) => !modules.has(path.slice(0, last + 1).join('::')));
    if (depth < 0) return path;
    const [module, item] = [path.slice(0, depth), path.slice(0, depth + 1).join('::')];
    const alias = aliases.get(item);
    if (alias) return definer([...alias, ...path.slice(depth + 1)]);
    return defined.has(item) ? module : (passedOn.get(module.join('::')) ?? module);
  };
  return imports.map((found) => ({ ...found, to: definer(found.to) }));
}
