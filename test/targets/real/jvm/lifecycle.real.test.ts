import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { withClassArchive } from '../../../../src/targets/real/jvm/class-archive.js';
import { kafkaJava } from '../../../../src/targets/real/jvm/java.js';
import { launchRealCluster } from '../../../../src/targets/real/launch.js';
import { close, listen, reservePort } from '../../../../src/targets/real/ports.js';
import { temporaryDirectory } from '../support/temporary-directory.js';

vi.mock('../../../../src/targets/real/ports.js', { spy: true });

const BLUEPRINT = { brokerIds: [1], config: {}, racks: new Map(), features: {} };
const NOTHING = { processes: [], files: [] };

// Building the archive launches a cluster of its own.
beforeAll(async () => {
  await withClassArchive(await kafkaJava());
});

let scratch;
beforeEach(() => {
  scratch = temporaryDirectory();
  vi.stubEnv('TMPDIR', scratch);
});
afterEach(() => vi.unstubAllEnvs());

/** Every process of a cluster names its directory on its command line. */
function leftovers() {
  const commands = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8', maxBuffer: 2 ** 26 }).split(
    '\n',
  );
  return { processes: commands.filter((command) => command.includes(scratch)), files: readdirSync(scratch) };
}

const nodes = () => leftovers().processes.filter((command) => command.includes('kafka.Kafka'));

test('stopping leaves nothing, may be repeated, and is final', async () => {
  const cluster = await launchRealCluster('jvm', BLUEPRINT);
  onTestFinished(cluster.stop);
  expect(nodes()).toHaveLength(2);
  for (const command of nodes()) expect(command).toContain('-XX:SharedArchiveFile');

  await Promise.all([cluster.stop(), cluster.stop()]);
  await expect(cluster.machines.startBroker(1)).rejects.toThrow('The cluster has been stopped.');
  expect(leftovers()).toEqual(NOTHING);
});

test.each([
  ['setting', { config: { 'num.partitions': 'many' } }, /Invalid value many for configuration num\.partitions/],
  ['feature', { features: { 'colour.version': 1 } }, /refused to format.*Unsupported feature: colour\.version/s],
])("a bad %s fails in Kafka's own words, and leaves nothing", async (_, change, message) => {
  await expect(launchRealCluster('jvm', { ...BLUEPRINT, ...change })).rejects.toThrow(message);
  expect(leftovers()).toEqual(NOTHING);
});

test('a port that is taken after it was reserved is replaced', async () => {
  const stolen = await reservePort();
  const thief = await listen(
    createServer((socket) => socket.destroy()),
    stolen.port,
  );
  onTestFinished(() => close(thief));
  vi.mocked(reservePort).mockClear().mockResolvedValueOnce(stolen);

  const cluster = await launchRealCluster('jvm', BLUEPRINT);
  onTestFinished(cluster.stop);
  const PORTS_PER_LAUNCH = 3;
  expect(reservePort).toHaveBeenCalledTimes(2 * PORTS_PER_LAUNCH);
  expect(nodes()).toHaveLength(2);
});

test.each([
  ['SIGKILL of the launching process', (pid) => process.kill(pid, 'SIGKILL')],
  ['SIGKILL of its whole group', (pid) => process.kill(-pid, 'SIGKILL')],
  ['Ctrl-C', (pid) => process.kill(-pid, 'SIGINT')],
])('%s leaves nothing', async (_, interrupt) => {
  vi.unstubAllEnvs();
  const compiled = temporaryDirectory();
  const root = join(import.meta.dirname, '../../../..');
  const source = join(root, 'src/targets/real/launch.ts');
  const options = ['--ignoreConfig', '--noCheck', '--module', 'nodenext', '--rootDir', root, '--outDir', compiled];
  expect(spawnSync('npx', ['--no', '--', 'tsc', ...options, source], { cwd: root }).status).toBe(0);
  const script = `require('./src/targets/real/launch.js')
    .launchRealCluster('jvm', { brokerIds: [1], config: {}, racks: new Map(), features: {} })
    .then(() => console.log('up'))`;
  const launcher = spawn(process.execPath, ['-e', script], {
    cwd: compiled,
    env: { ...process.env, TMPDIR: scratch, NODE_PATH: join(root, 'node_modules') },
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => launcher.kill('SIGKILL'));
  await Promise.race([once(launcher.stdout, 'data'), once(launcher, 'exit')]);
  expect(nodes()).toHaveLength(2);

  interrupt(launcher.pid);
  await expect.poll(leftovers, { timeout: 60_000, interval: 200 }).toEqual(NOTHING);
});
