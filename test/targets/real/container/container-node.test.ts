import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { ContainerNode } from '../../../../src/targets/real/container/container-node.js';
import { connectToDocker } from '../../../../src/targets/real/container/docker.js';
import { PortTakenError } from '../../../../src/targets/real/ports.js';
import { startFakeDockerEngine } from '../support/fake-docker-engine.js';
import { temporaryDirectory } from '../support/temporary-directory.js';

const PLAN = {
  id: 1,
  role: 'broker',
  clusterId: 'cluster',
  settings: { 'node.id': '1', 'broker.rack': '%s$(exit)"' },
  features: { 'a feature; $(exit)': 1 },
  ports: [10002, 10004],
};

let engine;
let home;
let node;

beforeAll(async () => {
  engine = await startFakeDockerEngine();
  // Keeps the user's own settings from leading testcontainers to a real engine.
  home = mkdtempSync(join(tmpdir(), 'kafka-double-test-'));
  for (const name of Object.keys(process.env)) if (/^(DOCKER|TESTCONTAINERS)_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  vi.stubEnv('DOCKER_HOST', engine.url);
  vi.stubEnv('TESTCONTAINERS_RYUK_DISABLED', 'true');
});

beforeEach(async () => {
  Object.assign(engine, { calls: [], running: false, startError: undefined });
  node = new ContainerNode(PLAN, await connectToDocker());
});

afterAll(async () => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
  await engine.stop();
});

test("a node is Kafka's image, published on loopback only", async () => {
  await node.start();
  expect(engine.created.Image).toBe('apache/kafka:4.3.1');
  expect(engine.created.HostConfig.PortBindings).toEqual({
    '10002/tcp': [{ HostIp: '127.0.0.1', HostPort: '10002' }],
    '10004/tcp': [{ HostIp: '127.0.0.1', HostPort: '10004' }],
  });
  expect(await node.output()).toBe('the log');
});

test('its command writes the settings, formats and starts Kafka, and keeps text as text', async () => {
  await node.start();
  const bin = temporaryDirectory();
  for (const tool of ['kafka-storage.sh', 'kafka-server-start.sh']) {
    writeFileSync(join(bin, tool), `#!/bin/sh\nprintf '%s\\n' ${tool} "$@"`, { mode: 0o755 });
  }
  const { Entrypoint, Cmd, Env } = engine.created;
  const [shell, ...args] = [...Entrypoint, ...Cmd].map((word) => word.replaceAll(/\/opt\/kafka\/bin|\/tmp/g, bin));
  const env = { PATH: process.env.PATH, ...Object.fromEntries(Env.map((entry) => entry.split(/=(.*)/s))) };
  expect(
    execFileSync(shell, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] })
      .trim()
      .split('\n'),
  ).toEqual([
    'kafka-storage.sh',
    'format',
    '--cluster-id=cluster',
    `--config=${bin}/server.properties`,
    '--ignore-formatted',
    '--feature=a feature; $(exit)=1',
    'kafka-server-start.sh',
    `${bin}/server.properties`,
  ]);
  expect(readFileSync(join(bin, 'server.properties'), 'utf8')).toBe('node.id=1\nbroker.rack=%s$(exit)"\n');
});

test('it is signalled, started again as the same container, and removed with its volumes', async () => {
  await node.start();
  engine.calls = [];
  await node.end('SIGTERM');
  expect(await node.isRunning()).toBe(false);
  await node.end('SIGKILL');
  await node.start();
  expect(await node.isRunning()).toBe(true);
  await node.remove();
  expect(engine.calls).toEqual([
    'POST /containers/node/kill?signal=SIGTERM',
    'POST /containers/node/wait',
    'POST /containers/node/kill?signal=SIGKILL',
    'POST /containers/node/start',
    'DELETE /containers/node?force=true&v=true',
  ]);
  await expect(node.start()).rejects.toThrow('The cluster has been stopped.');
});

test('a container whose port is taken says so, and is still removed', async () => {
  engine.startError = 'Bind for 127.0.0.1:10002 failed: port is already allocated';
  await expect(node.start()).rejects.toThrow(PortTakenError);
  await node.remove();
  expect(engine.calls.at(-1)).toBe('DELETE /containers/node?force=true&v=true');
});
