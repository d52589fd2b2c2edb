// Starting a worker and loading src/ takes a second, which is longer than most files' tests. So simple files share workers,
// unless they change their process for good or need it untouched.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { BaseSequencer, ForksPoolWorker } from 'vitest/node';

const root = join(import.meta.dirname, '..', '..');

/** Most other tests patch Node, count on real time, or run too long to gain. */
const MAY_SHARE = /^(specs\/.*\.spec\.ts$|test\/(kafka|history|registry|intercept)\/)/;
const OWN_BY_SOURCE = [
  /\bvi\.(mock|doMock|resetModules|stub\w+|useFakeTimers|setConfig)\b|'(nock|sinon)'|expect\.extend/,
  /\bprocess\.(env|on|once|chdir|listener\w+|memoryUsage|getActiveResourcesInfo)\b|\bglobalThis\b|'node:v8'|\bWeakRef\b/,
];

function needsOwnWorker(file) {
  if (!MAY_SHARE.test(relative(root, file).replaceAll(sep, '/'))) return true;
  const source = readFileSync(file, 'utf8');
  return OWN_BY_SOURCE.some((pattern) => pattern.test(source)) || reachesNativeClient(file, new Set());
}

/** The threads of Confluent's client outlive a crash. */
function reachesNativeClient(path, seen) {
  const file = [path, path.replace(/js$/, 'ts')].find(existsSync);
  if (!file || seen.has(file) || file.startsWith(join(root, 'src', sep))) return false;
  seen.add(file);
  const source = readFileSync(file, 'utf8');
  const imports = [...source.matchAll(/(?:from|import) '(\.[^']+)'/g)].map(([, own]) => join(dirname(file), own));
  return source.includes('@confluentinc/') || imports.some((own) => reachesNativeClient(own, seen));
}

const canShare = ({ files }) => !files.some(({ filepath }) => needsOwnWorker(filepath));

class SharedWorker extends ForksPoolWorker {
  name = 'shared-forks';
  #isSpent = false;

  send(message) {
    if (message.context?.files && !canShare(message.context)) this.#isSpent = true;
    super.send(message);
  }

  canReuse({ context }) {
    return !this.#isSpent && canShare(context);
  }
}

/**
 * A worker is kept only if the very next file can share it, so those that cannot come first. That also keeps most clusters
 * away from crashed native clients, which go on dialling ports that may be given out again.
 */
export class OwnWorkersFirst extends BaseSequencer {
  async sort(files) {
    const own = new Set(files.filter(({ moduleId }) => needsOwnWorker(moduleId)));
    const rank = (file) => Number(!own.has(file));
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => a.project.name.localeCompare(b.project.name) || rank(a) - rank(b));
  }
}

// With one worker and no isolation, Vitest hands over all files at once.
const mayHaveOneWorker =
  'VITEST_MAX_WORKERS' in process.env ||
  process.argv.some((word) => /^--(max-?workers|(no-)?file-?parallelism)/i.test(word));

/** A project's options. */
export const sharedWorkers = mayHaveOneWorker
  ? {}
  : { isolate: false, pool: { name: 'shared-forks', createPoolWorker: (options) => new SharedWorker(options) } };
