// Keeps V8's code and the places of packages from one start of a child to the next. Finding and compiling its modules is
// most of what a large app's start takes. src/sim/children/equip.ts names the directory.
const { createHash } = require('node:crypto');
const { readFileSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { join } = require('node:path');
const { deserialize, serialize } = require('node:v8');
const { constants, Script } = require('node:vm');

// Taken before the app can change them.
const { setTimeout: afterDelay } = globalThis;
const { wrap: originalWrap } = Module;

/** By then it has mostly run what it needs to start, and V8 compiles a function only when it first runs. */
const SAVE_AFTER_MS = 1000;
const IN_PACKAGE = /[\\/]node_modules[\\/]/;
/** Node warns of an `import()` in a script that it has not compiled itself. One in a doc comment is a type. */
const MAY_IMPORT = /^(?![ \t]*\/?\*[ *]).*\bimport\s*(\(|\/[*/])/m;

const digest = (text) => createHash('sha1').update(text).digest('base64url');

function read(path) {
  try {
    return deserialize(readFileSync(path));
  } catch {
    return { code: new Map(), places: new Map() };
  }
}

module.exports = (directory) => {
  const { execPath, execArgv, argv, env } = process;
  const path = join(
    directory,
    `code-${digest(JSON.stringify([execPath, execArgv, argv[1], env.NODE_OPTIONS, env.NODE_PATH]))}`,
  );
  const { code, places } = read(path);
  const unsaved = new Map();

  function save() {
    for (const [key, script] of unsaved) code.set(key, script.createCachedData());
    unsaved.clear();
    try {
      // Another instance may be reading it.
      writeFileSync(`${path}.${process.pid}`, serialize({ code, places }));
      renameSync(`${path}.${process.pid}`, path);
    } catch {
      // The next start is merely slower.
    }
  }

  const { _resolveFilename: resolveFilename } = Module;
  // Packages are taken not to change. The app's own files may.
  Module._resolveFilename = function (request, parent, isMain, options, ...rest) {
    const isSteady = options?.paths === undefined && !options?.conditions && IN_PACKAGE.test(parent?.filename ?? '');
    const key = isSteady && `${parent.path}\0${parent.paths?.length}\0${request}`;
    const found = places.get(key) ?? resolveFilename.call(this, request, parent, isMain, options, ...rest);
    if (isSteady && IN_PACKAGE.test(found)) places.set(key, found);
    return found;
  };

  /** Nothing where Node has to see the source itself. */
  function compileCached(source, filename) {
    if (process.sourceMapsEnabled || Module.wrap !== originalWrap) return undefined;
    // V8 checks only the length of the source.
    const key = `${digest(source)}${filename}`;
    const cachedData = code.get(key);
    if (!cachedData && MAY_IMPORT.test(source)) return undefined;
    const text = `(function (exports, require, module, __filename, __dirname) {\n${source.replace(/^#!/, '//')}\n})`;
    const importModuleDynamically = constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    let script;
    try {
      script = new Script(text, { filename, lineOffset: -1, cachedData, importModuleDynamically });
    } catch {
      // It may be an ES module. If not, Node tells what is wrong.
      return undefined;
    }
    if (!cachedData || script.cachedDataRejected) {
      if (unsaved.size === 0) afterDelay(save, SAVE_AFTER_MS).unref();
      unsaved.set(key, script);
    }
    return script.runInThisContext();
  }

  const { _compile: compile } = Module.prototype;
  Module.prototype._compile = function (source, filename, format, ...rest) {
    const body = (format ?? 'commonjs') === 'commonjs' && compileCached(source, filename);
    if (!body) return compile.call(this, source, filename, format, ...rest);
    // Only Node can make the module's `require`.
    return body.apply(this.exports, compile.call(this, 'return arguments', filename, format));
  };
};
