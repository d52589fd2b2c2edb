// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the sources of programs
const ESM = { 'package.json': '{ "type": "module", "imports": { "#config": { "node": "./config.js" } } }' };

/** Programs that report through `log`. The first file of each is its entry. */
export const PROGRAMS = {
  'live bindings and every form of export': {
    'main.js': `
      import def, { count, bump, 'a b' as spaced, self, ns, x, y, tag } from './lib.js';
      import * as all from './lib.js';
      import anonymous from './class.js';
      import arrow from './arrow.js'
      const before = count
      bump()
      if (before) bump(); else bump();
      const shadow = (count) => count;
      const { z = count } = {};
      log(before, { count }, all.count, shadow(9), z, def(), def.name, spaced, self(), ns.deep, x, y, tag\`t\`);
      log(anonymous.name, new anonymous().n, arrow.name, Object.keys(all).sort(), typeof this);
      try { count = 5; } catch (error) { log(error.name); }`,
    'lib.js': `
      export let count = 0;
      export function bump(step = 1) { count += step; }
      const spaced = 'spaced';
      export { spaced as 'a b' };
      export default async function /* ( */ () {}
      export function self() { return typeof this; }
      export const tag = ([text]) => text, { x, list: [y] } = { x: 1, list: [2] };
      export * as ns from './deep.js';
      export * from './deep.js';`,
    'deep.js': "export const deep = 'deep', x = 'hidden'; export default 1;",
    'class.js': 'export default class { n = 1 }\n[1].forEach(log)',
    'arrow.js': '#!/usr/bin/env node\nexport default (() => 1) // end',
    ...ESM,
  },
  'a cycle, with hoisted functions and a barrel': {
    'main.js': "import { a, b } from './index.js'; log(a(), b);",
    'index.js': "export * from './a.js'; export * from './b.js';",
    'a.js': "import { b } from './b.js'; log('a', b); export function a() { return 'A'; } export const late = 1;",
    'b.js': "import { a } from './index.js'; log('b', a()); export const b = 'B';",
    ...ESM,
  },
  'top-level await, which holds up importers and not siblings': {
    'main.js': "import './slow.js'; import './user.js'; import './quick.js'; for await (const x of ['end']) log(x);",
    'slow.js': "log('slow'); await new Promise((resolve) => setTimeout(resolve, 1)); log('slow done');",
    'user.js': "import './slow.js'; log('user');",
    'quick.js': "log('quick'); Promise.resolve().then(() => log('microtask'));",
    ...ESM,
  },
  'dynamic imports, also hidden ones, and their failures': {
    'main.js': `
      import * as first from './lazy.js';
      const name = 'lazy';
      log((await import('./lazy.js')) === first, (await import('./' + name + '.js')).n);
      for (const attempt of [1, 2]) await import('./throws.js').catch((error) => log(attempt, error.message));
      const missing = './missing.js';
      await import(missing).catch((error) => log(error.code));
      log(await (await import('./hidden.cjs')).default());`,
    'lazy.js': "log('lazy'); export const n = 1;",
    'throws.js': "log('throws'); throw new Error('no');",
    'hidden.cjs': `
      module.exports = async () => [
        (await import('./lazy.js')).n,
        (await new Function('name', 'return import(name)')('./lazy.js')).n,
        (await eval("import('./lazy.js')")).n,
      ];`,
    ...ESM,
  },
  'import.meta, JSON, createRequire and package imports': {
    'main.js': `
      import { createRequire } from 'node:module';
      import { basename, dirname } from 'path';
      import { fileURLToPath } from 'node:url';
      import data from './data.json' with { type: 'json' };
      import { port } from '#config';
      import legacy, { named } from './legacy.cjs';
      const require = createRequire(import.meta.url);
      const __dirname = dirname(fileURLToPath(import.meta.url));
      log(data, require('./data.json') === data, port, named, require('./legacy.cjs') === legacy, legacy.default);
      log(basename(import.meta.filename), import.meta.dirname === __dirname, basename(import.meta.resolve('#config')));
      log(typeof require.main);`,
    'data.json': '{ "a": 1 }',
    'config.js': 'export const port = 80;',
    'legacy.cjs': "exports.__esModule = true; exports.named = 'named'; exports.default = 'inner';",
    ...ESM,
  },
  'CommonJS, with a cycle, the cache and an ES module': {
    'main.js': `
      exports.early = 1;
      log(require.main === module, module.id, !module.parent, this === exports, require('./lib').seen);
      delete require.cache[require.resolve('./lib')];
      require('./lib');
      const modern = require('./modern.mjs');
      log(modern.default, modern.__esModule, require('./detected.js').n, require('fs') === require('node:fs'));
      for (const name of ['./missing', './awaits.mjs']) try { require(name); } catch (error) { log(error.code); }
      return;`,
    'lib/index.js': "log('lib', require.main === module); const global = 1; exports.seen = require('../main').early;",
    'modern.mjs': "import { seen } from './lib/index.js'; export default seen;",
    'detected.js': 'export const n = 2;',
    'awaits.mjs': 'await 1;',
  },
  'a package with a build for each kind of module': {
    'main.mjs': "import { kind, extra } from 'dual'; import other from './other.cjs'; log(kind, extra, other);",
    'other.cjs': "module.exports = require('dual').kind;",
    'node_modules/dual/package.json': '{ "exports": { "import": "./index.mjs", "require": "./index.cjs" } }',
    'node_modules/dual/index.mjs': "export const kind = 'import'; export * from './index.cjs';",
    'node_modules/dual/index.cjs': "exports.kind = 'require'; exports.extra = 'extra';",
  },
  'hooks that the app puts into require': {
    'main.js': `
      const Module = require('module');
      const { _resolveFilename } = Module;
      Module._resolveFilename = (request, ...rest) => _resolveFilename(request.replace('@app', __dirname), ...rest);
      require.extensions['.text'] = (module, file) =>
        module._compile('module.exports = ' + JSON.stringify(require('fs').readFileSync(file, 'utf8')), file);
      log(require('@app/lib'), require('./greeting'));`,
    'lib.js': 'module.exports = 1;',
    'greeting.text': 'hello',
  },
};
