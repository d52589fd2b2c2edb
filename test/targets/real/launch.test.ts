import { afterEach, expect, test, vi } from 'vitest';
import { loadTestcontainers } from '../../../src/targets/real/container/load-testcontainers.js';
import { launchRealCluster } from '../../../src/targets/real/launch.js';
import { temporaryDirectory } from './support/temporary-directory.js';

const BLUEPRINT = { brokerIds: [1], config: {}, racks: new Map(), features: {} };

vi.mock('../../../src/targets/real/container/load-testcontainers.js');
afterEach(() => vi.unstubAllEnvs());

const withEngine = (getContainerRuntimeClient) => async () => ({ getContainerRuntimeClient });
const OBSTACLES = [
  [
    'testcontainers is missing',
    () => Promise.reject(new Error('not found')),
    'npm install --save-dev testcontainers@11',
  ],
  ['no engine answers', withEngine(() => Promise.reject(new Error('none'))), 'found no Docker engine that answers'],
  [
    'the engine is on another machine',
    withEngine(async () => ({ info: { containerRuntime: { host: 'docker.invalid' } } })),
    'cannot use the Docker engine at docker.invalid',
  ],
];

test.each(OBSTACLES)('when %s, the container target says so', async (_, testcontainers, message) => {
  vi.mocked(loadTestcontainers).mockImplementation(testcontainers);
  await expect(launchRealCluster('container', BLUEPRINT)).rejects.toThrow(message);
});

test.each(OBSTACLES)('when %s, the real target turns to the JVM', async (_, testcontainers) => {
  vi.mocked(loadTestcontainers).mockImplementation(testcontainers);
  vi.stubEnv('JAVA_HOME', temporaryDirectory());
  await expect(launchRealCluster('real', BLUEPRINT)).rejects.toThrow('needs Java 17');
});

test('a setting that would undo the wiring is refused', async () => {
  const blueprint = { ...BLUEPRINT, config: { 'log.dirs': 'data' } };
  await expect(launchRealCluster('jvm', blueprint)).rejects.toThrow('"log.dirs" is set by kafka-double');
});
