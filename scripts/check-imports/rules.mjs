// The rules that dependency-cruiser checks. docs/contributing/architecture.md gives the reasons.

/** From the top down. A file may import from its own layer and from those after it. */
const LAYERS = [
  'matchers/',
  'src/index\\.',
  'src/cli/',
  'src/explore/',
  'src/api/',
  'src/servers/',
  'src/targets/',
  'src/intercept/',
  'src/sim/',
  'src/history/',
  'src/registry/',
  'src/kafka/broker/',
  'src/kafka/cluster/',
  'src/kafka/protocol/',
  'src/base/',
];
const anyOf = (...places) => `^(?:${places.join('|')})`;
const PACKAGE = anyOf('src/', 'matchers/');
const TEST_CODE = '\\.test\\.[cm]?[jt]s$|/testing/';
const SOURCE = { path: PACKAGE, pathNot: TEST_CODE };
/** Node's modules that can be used without I/O. */
const PURE_BUILTINS = '^(?:node:)?(?:assert|assert/strict|buffer|crypto|util|zlib)$';
const FOR_ALL_SPECS = ['src/index\\.', 'matchers/index\\.', 'matchers/runners/', 'src/kafka/protocol/'];
const FOR_SUPPORT = [...FOR_ALL_SPECS, 'src/targets/real/', 'src/base/'];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

function specsRule(path, exceptIn, allowed) {
  const from = { path: anyOf(path), pathNot: [TEST_CODE, anyOf(...exceptIn)] };
  return rule('specs-use-the-public-api', from, { path: PACKAGE, pathNot: anyOf(...allowed) });
}

export default {
  forbidden: [
    ...LAYERS.slice(1).map((layer, index) =>
      rule('imports-point-down', { ...SOURCE, path: anyOf(layer) }, { path: anyOf(...LAYERS.slice(0, index + 1)) }),
    ),
    rule('in-no-layer', { path: PACKAGE, pathNot: anyOf(...LAYERS) }, {}),
    rule('test-code-belongs-in-test', { path: `^src/.*(?:${TEST_CODE})` }, {}),
    rule('no-part-of-the-package', SOURCE, { dependencyTypes: ['local'], pathNot: anyOf(...LAYERS) }),
    rule('no-part-of-the-package', SOURCE, { dependencyTypes: ['local'], path: TEST_CODE }),
    rule('imports-itself-by-name', SOURCE, { path: '^kafka-double(?:/|$)|^dist/' }),
    rule('the-core-does-no-io', { path: '^src/kafka/' }, { dependencyTypes: ['core'], pathNot: PURE_BUILTINS }),

    rule('circle-at-run-time', SOURCE, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    // A folder is one just below a layer. The files directly in a layer count as another.
    rule('circle-between-folders', { path: `^((?:${LAYERS.join('|')})[^/]+/)` }, { circular: true, pathNot: '^$1' }),
    // It wires a broker's parts together, so a part that knew it would know all the others.
    rule('circle-through-broker-node', { path: '^src/kafka/cluster/broker-node\\.ts$' }, { circular: true }),

    // The differential tool is no spec: it drives the double's core and a launched broker directly.
    specsRule('specs/', ['specs/support/', 'specs/differential/'], FOR_ALL_SPECS),
    specsRule('specs/support/', ['specs/support/service/'], FOR_SUPPORT),
    // Judging a service takes a proxy that renumbers its brokers.
    specsRule('specs/support/service/', ['$^'], [...FOR_SUPPORT, 'src/api/', 'src/targets/']),
  ],
  options: {
    doNotFollow: { path: 'node_modules|^dist/|^test/' },
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
  },
};
