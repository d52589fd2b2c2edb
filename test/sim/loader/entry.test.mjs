import { hasSubscribers } from 'node:diagnostics_channel';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findEntry } from '../../../src/sim/loader/entry.js';
import { cluster } from '../../api/support/cluster.js';
import { fakeHost, project, repository } from './support.mjs';

/** What apps push to the global `seen`. */
function watch() {
  const seen = [];
  vi.stubGlobal('seen', seen);
  onTestFinished(() => vi.unstubAllGlobals());
  return seen;
}

describe('the entry', () => {
  test('is found by a path, a URL, a link, or without its extension', () => {
    const cwd = project({ 'main.js': '' });
    symlinkSync(join(cwd, 'main.js'), join(cwd, 'link.js'));
    const url = pathToFileURL(join(cwd, 'main.js'));
    for (const name of ['main.js', './main', 'link.js', url, url.href]) {
      expect(findEntry(name, cwd).path).toBe(join(cwd, 'main.js'));
    }
  });

  test('says what is missing', () => {
    const cwd = project({});
    mkdirSync(join(cwd, 'src'));
    expect(() => findEntry('main.js', cwd)).toThrow(
      `there is no file ${cwd}/main.js. A relative path starts at ${cwd}`,
    );
    expect(() => findEntry('src', cwd)).toThrow('It is a directory');
    expect(() => findEntry('main.js', join(cwd, 'no'))).toThrow(`"cwd": there is no directory ${cwd}/no`);
  });

  test('is the main module, and no other file is', async () => {
    const cwd = project({
      'main.ts':
        "import { other } from './other'; export const main = [import.meta.main, require.main === module, other];",
      'other.ts': 'export const other: boolean[] = [import.meta.main, require.main === module];',
    });
    const kafka = await cluster();
    expect((await kafka.run('main.ts', { cwd }).result()).main).toEqual([true, true, [false, false]]);
  });

  test.each([
    ['main.mjs', "import 'absent';", /Cannot find (package|module) 'absent'/],
    ['main.cjs', "require('./absent');", /Cannot find module '.\/absent'/],
    ['main.cjs', "require('./bad.json');", /bad\.json: .*JSON/],
    ['main.cjs', "require('./bad.mjs');", /Unexpected token at .*bad\.mjs:2:7/],
    ['main.cjs', "require('./wrong.mjs');", /does not provide an export named 'b', which .*wrong\.mjs imports/],
    ['main.cjs', "require('./view.tsx');", /Nothing here compiles .*view\.tsx.*--import tsx/],
  ])('%s with %s fails, and says why', async (name, code, message) => {
    const cwd = project({
      [name]: code,
      'bad.json': '{',
      'bad.mjs': 'export {};\nconst = 1;',
      'wrong.mjs': "import { b } from './a.mjs';",
      'a.mjs': 'export const a = 1;',
      'view.tsx': '',
    });
    const kafka = await cluster();
    await expect(kafka.run(name, { cwd }).result()).rejects.toThrow(message);
  });

  test.each(['main.ts', 'main.mjs', 'main.cjs'])('an error in %s has its true line', async (name) => {
    const cwd = project({
      'main.ts': "import { join } from 'node:path';\ninterface A {\n  a: 1;\n}\nthrow new Error(join('a'));",
      'main.mjs': "import {\n  join,\n} from 'node:path';\n\nthrow new Error(join('a'));",
      'main.cjs': "#!/usr/bin/env node\n\n\n\nthrow new Error('a');",
    });
    const kafka = await cluster();
    const error = await kafka
      .run(name, { cwd })
      .result()
      .catch((thrown) => thrown);
    expect(error.stack.split('\n')[1]).toContain(`${cwd}/${name}:5:7`);
  });
});

describe('each start has its own', () => {
  test('modules and packages, also those that it loads late, beside a second instance and the test', async () => {
    const counter = 'let count = 0; module.exports = () => ++count;';
    const cwd = project({
      'main.mjs': `
        import early from './early.cjs';
        import { next } from './early.mjs';
        import registry from 'registry';
        await new Promise((resolve) => setTimeout(resolve, 60_000));
        const late = await import('./late.mjs');
        seen.push([early(), next(), registry.next(), late.next(), late.lazy()(), registry.who]);`,
      'early.cjs': counter,
      'early.mjs': 'let count = 0; export const next = () => ++count;',
      'late.mjs': "let count = 0; export const next = () => ++count; export { default as lazy } from './lazy.cjs';",
      'lazy.cjs': "module.exports = () => require('./late.cjs');",
      'late.cjs': counter,
      'node_modules/registry/index.js':
        'let count = 0; module.exports = { next: () => ++count, who: process.env.WHO };',
    });
    const seen = watch();
    const own = createRequire(join(cwd, 'test.js'))('./early.cjs');
    expect(own()).toBe(1);
    const kafka = await cluster();
    const [a, b] = ['a', 'b'].map((WHO) => kafka.run('main.mjs', { cwd, env: { WHO } }));
    await a.exited();
    await b.exited();
    await a.restart();
    await a.exited();
    expect(seen).toEqual(['a', 'b', 'a'].map((who) => [1, 1, 1, 1, 1, who]));
    expect(own()).toBe(2);
  });

  test("globals, whether or not the test's copy has set them", async () => {
    const cwd = project({
      'main.cjs': `
        const scope = globalThis;
        scope.pool ??= { users: 0 };
        global.logger = process.env.WHO;
        globalThis[Symbol.for('app')] ??= { users: 0 };
        const { fetch: original } = globalThis;
        globalThis.fetch = () => typeof original;
        setTimeout(() => seen.push([++pool.users, logger, ++global[Symbol.for('app')].users, fetch()]), 1000);`,
    });
    const seen = watch();
    const { fetch } = globalThis;
    vi.stubGlobal('pool', { users: 7 });
    const kafka = await cluster();
    const apps = ['a', 'b'].map((WHO) => kafka.run('main.cjs', { cwd, env: { WHO } }));
    for (const app of apps) await app.exited();
    expect(seen).toEqual(['a', 'b'].map((who) => [1, who, 1, 'function']));
    expect([globalThis.pool, 'logger' in globalThis, globalThis.fetch]).toEqual([{ users: 7 }, false, fetch]);
  });

  test("wrappers of Node's functions and timers, and subscriptions to its channels", async () => {
    const cwd = project({
      'main.cjs': `
        const { WHO } = process.env;
        const wrap = (owner, key) => {
          const original = owner[key];
          owner[key] = Object.assign((...args) => original(...args), { by: (original.by ?? '') + WHO });
        };
        wrap(require('http'), 'request');
        wrap(globalThis, 'setTimeout');
        const { channel, tracingChannel } = require('diagnostics_channel');
        channel('orders').subscribe((from) => seen.push(WHO + ' heard ' + from));
        tracingChannel('calls').subscribe({ start: ({ from }) => seen.push(WHO + ' traced ' + from) });
        setTimeout(() => {
          channel('orders').publish(WHO);
          tracingChannel('calls').traceSync(() => {}, { from: WHO });
          seen.push([require('node:http').request.by, setTimeout.by, global.setTimeout.by].join());
        }, 60_000);`,
    });
    const seen = watch();
    const kafka = await cluster();
    const apps = ['a', 'b'].map((WHO) => kafka.run('main.cjs', { cwd, env: { WHO } }));
    for (const app of apps) await app.exited({ timeout: '2m' });
    expect(seen).toEqual(
      ['a', 'b'].flatMap((who) => [`${who} heard ${who}`, `${who} traced ${who}`, [who, who, who].join()]),
    );
    expect([http.request.by, setTimeout.by]).toEqual([undefined, undefined]);
    expect(hasSubscribers('orders')).toBe(false);
  });

  test("objects that inherit from Node's modules, its environment and its globals", async () => {
    const cwd = project({
      'main.cjs': `
        for (const [parent, key] of [[require('https'), 'request'], [process.env, 'WHO'], [globalThis, 'pool']]) {
          const [before, heir] = [parent[key], Object.create(parent)];
          heir[key] = 'own';
          seen.push([heir[key], parent[key] === before].join());
        }`,
    });
    const seen = watch();
    const kafka = await cluster();
    await kafka.run('main.cjs', { cwd, env: { WHO: 'a' } }).exited();
    expect(seen).toEqual(['own,true', 'own,true', 'own,true']);
  });

  test('version of a file that the test has edited', async () => {
    const cwd = project({ 'main.cjs': 'module.exports = 1;' });
    const kafka = await cluster();
    expect(await kafka.run('main.cjs', { cwd }).result()).toBe(1);
    writeFileSync(join(cwd, 'main.cjs'), 'module.exports = 22;');
    expect(await kafka.run('main.cjs', { cwd }).result()).toBe(22);
  });
});

describe('the test and the app share', () => {
  test('kafka-double, and packages around an addon', async () => {
    const cwd = project({
      'main.mjs': `
        export { crashPoint } from ${JSON.stringify(join(repository, 'src/index.ts'))};
        export { default as native } from './native.cjs';`,
      'native.cjs': "module.exports = require('native');",
      'node_modules/native/package.json': '{ "gypfile": true }',
      'node_modules/native/index.js': '',
    });
    const kafka = await cluster();
    const { crashPoint, native } = await kafka.run('main.mjs', { cwd }).result();
    expect(crashPoint).toBe((await import('../../../src/index.js')).crashPoint);
    expect(native).toBe(createRequire(join(cwd, 'test.js'))('native'));
  });

  test('a mock, for as long as it is registered', async () => {
    const cwd = project({
      'main.ts': "import { charge } from './pay'; export const result = charge(5);",
      'pay.ts': "export const charge = (total: number) => 'real';",
    });
    const charge = vi.fn(() => 'mock');
    const kafka = await cluster();
    const result = async () => (await kafka.run('main.ts', { cwd }).result()).result;
    vi.doMock(join(cwd, 'pay.ts'), () => ({ charge }));
    expect([await result(), await result()]).toEqual(['mock', 'mock']);
    expect(charge.mock.calls).toEqual([[5], [5]]);
    vi.doUnmock(join(cwd, 'pay.ts'));
    expect(await result()).toBe('real');
  });

  test("a mock of a package or of Node's, and a module that is spied on", async () => {
    const cwd = project(
      {
        'main.ts': `
          import { hostname } from 'node:os';
          import { Kafka } from 'kafkajs';
          import { charge } from './pay';
          export const result = [hostname(), Kafka, charge()];`,
        'pay.ts': 'let count = 0; export const charge = () => ++count;',
      },
      ['kafkajs'],
    );
    vi.doMock('node:os', () => ({ hostname: () => 'mock' }));
    vi.doMock('kafkajs', () => ({ Kafka: 'mock' }));
    vi.doMock(join(cwd, 'pay.ts'), { spy: true });
    onTestFinished(() => ['node:os', 'kafkajs'].forEach((name) => void vi.doUnmock(name)));
    const kafka = await cluster();
    for (const count of [1, 2])
      expect((await kafka.run('main.ts', { cwd }).result()).result).toEqual(['mock', 'mock', count]);
    expect((await import(join(cwd, 'pay.ts'))).charge).toHaveBeenCalledTimes(2);
  });

  test("graceful-fs, whose cache of the directory is not the app's", async () => {
    const files = { 'main.cjs': "require('graceful-fs'); module.exports = process.cwd();" };
    const kafka = await cluster();
    for (const cwd of [project(files, ['graceful-fs']), project(files, ['graceful-fs'])]) {
      expect(await kafka.run('main.cjs', { cwd }).result()).toBe(cwd);
    }
    expect(process.cwd()).toBe(repository);
  });
});

describe('loading', () => {
  test('takes no cluster time, and has one order whether or not it has to compile', async () => {
    const cwd = project(
      {
        'main.ts': `
        const start = Date.now();
        const note = (what: string) => () => seen.push(what + ' ' + (Date.now() - start));
        setTimeout(note('timer'), 1);
        import('./deep').then(note('deep'));
        import('./flat').then(note('flat'));
        setImmediate(note('immediate'));`,
        'deep.ts': "import './deeper';",
        'deeper.ts': "import 'kafkajs';",
        'flat.ts': 'export {};',
      },
      ['kafkajs'],
    );
    const seen = watch();
    const kafka = await cluster();
    for (let start = 0; start < 2; start++) await kafka.run('main.ts', { cwd }).exited();
    const order = ['immediate 0', 'deep 0', 'flat 0', 'timer 1'];
    expect(seen).toEqual([...order, ...order]);
  });

  test('holds nothing while the app awaits, and evaluates nothing once it has ended', async () => {
    const cwd = project({
      'main.mjs': "import './waits.mjs'; seen.push('main');",
      'waits.mjs': "await new Promise((go) => seen.push(go)); seen.push('went'); import('./late.mjs');",
      'late.mjs': "seen.push('late');",
    });
    const seen = watch();
    const host = fakeHost();
    void findEntry('main.mjs', cwd).load(host);
    expect([...host.holds]).toEqual([{ name: `${cwd}/main.mjs to load` }]);
    await vi.waitUntil(() => seen.length === 1, { timeout: 100_000 });
    expect(host.holds.size).toBe(0);
    host.isAlive = false;
    seen.pop()();
    await new Promise(setImmediate);
    expect([seen, host.holds.size]).toEqual([['went'], 0]);
  });
});
