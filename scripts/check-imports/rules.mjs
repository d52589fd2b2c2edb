import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

/** From the top down. A file may import from its own layer and from those after it. */
const LAYERS = [
  'matchers',
  'src/index',
  'src/cli',
  'src/explore',
  'src/api',
  'src/servers',
  'src/targets',
  'src/intercept',
  'src/sim',
  'src/history',
  'src/registry',
  'src/kafka/broker',
  'src/kafka/cluster',
  'src/kafka/protocol',
  'src/base',
];
const CORE = ['src/kafka/broker', 'src/kafka/cluster', 'src/kafka/protocol'];
/** Node's modules that can be used without I/O. The core may import no other. */
const PURE_BUILTINS = ['assert', 'assert/strict', 'buffer', 'crypto', 'util', 'zlib'];
const PUBLIC_ENTRIES = ['src/index', 'matchers/index', 'matchers/runners'];

const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?\*\/|('(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|`(?:\\.|[^\\`])*`)/g;
const IMPORT =
  /(?:^\s*(?:import|export)\b[^;'"]*?\bfrom\s*|^\s*import\s*|\b(?:import|require)\(\s*)['"`]([^'"`]+)['"`]/gm;
const RANDOMNESS = /\bMath\.random\b|\b(?:randomBytes|randomUUID|randomInt|randomFill(?:Sync)?|getRandomValues)\b/g;

/** Each as `file:line: problem`. `file` is relative to the project, with forward slashes. */
export function violationsIn(file, source) {
  if (isTestCode(file)) return isWithin(file, 'src') ? [`${file}:1: is test code; move it to test/`] : [];
  const code = withoutComments(source);
  const inSpecs = isWithin(file, 'specs');
  if (!inSpecs && layerOf(file) === undefined) {
    return [`${file}:1: is in no layer; move it, or add its layer to scripts/check-imports/rules.mjs`];
  }

  const imports = importsIn(source).flatMap(({ specifier, line }) => {
    const problem = (inSpecs ? specImportProblem : sourceImportProblem)(file, specifier);
    return problem === undefined ? [] : [`${file}:${line}: imports '${specifier}', but ${problem}`];
  });
  const randomness = CORE.includes(layerOf(file)) ? [...code.matchAll(RANDOMNESS)] : [];
  const uses = randomness.map((match) => `${file}:${lineOf(match)}: uses ${match[0]}, but the core is deterministic`);
  return [...imports, ...uses];
}

export function importsIn(source) {
  return [...withoutComments(source).matchAll(IMPORT)].map((match) => ({
    specifier: match[1],
    line: lineOf(match),
    isType: /^\s*(?:import|export) type\b/.test(match[0]),
  }));
}

function withoutComments(source) {
  return source.replace(COMMENT_OR_STRING, (text, string) => string ?? text.replace(/[^\n]/g, ' '));
}

/** The line on which a match ends. */
function lineOf(match) {
  return match.input.slice(0, match.index + match[0].length).split('\n').length;
}

function sourceImportProblem(file, specifier) {
  const layer = layerOf(file);
  if (isBuiltin(specifier)) {
    const allowed = !CORE.includes(layer) || PURE_BUILTINS.includes(specifier.replace(/^node:/, ''));
    return allowed ? undefined : 'the core does no I/O';
  }
  if (/^kafka-double(\/|$)/.test(specifier)) return 'the package imports itself by relative paths';
  const target = resolve(file, specifier);
  if (target === undefined) return undefined;
  const targetLayer = layerOf(target);
  if (targetLayer === undefined || isTestCode(target)) return 'that is no part of the built package';
  return LAYERS.indexOf(targetLayer) < LAYERS.indexOf(layer) ? `${targetLayer} is above ${layer}` : undefined;
}

function specImportProblem(file, specifier) {
  const target = resolve(file, specifier);
  if (target === undefined || !(isWithin(target, 'src') || isWithin(target, 'matchers'))) return undefined;
  const allowed = [
    ...PUBLIC_ENTRIES,
    'src/kafka/protocol',
    ...(isWithin(file, 'specs/support') ? ['src/targets/real', 'src/base'] : []),
  ];
  // Judging a service takes a proxy that renumbers its brokers.
  if (isWithin(file, 'specs/support/service')) allowed.push('src/api', 'src/targets', 'src/base');
  // The differential tool is no spec: it drives the double's core and a launched broker directly.
  if (isWithin(file, 'specs/differential')) allowed.push('src');
  if (allowed.some((place) => isWithin(target, place))) return undefined;
  return 'specs use only the public API, and src/kafka/protocol for raw requests';
}

function resolve(file, specifier) {
  return specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : undefined;
}

export function layerOf(path) {
  return LAYERS.find((layer) => isWithin(path, layer));
}

/** `place` is a directory, or a file without its extension. */
function isWithin(path, place) {
  return path.startsWith(`${place}/`) || path.replace(/(\.d)?\.[cm]?[jt]s$/, '') === place;
}

function isTestCode(path) {
  return /\.test\.[cm]?[jt]s$|\/testing\//.test(path);
}
