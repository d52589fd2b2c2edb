import { expect, onTestFinished, test, vi } from 'vitest';
import { startContainer } from '../../src/servers/container.js';
import { POSTGRES } from '../../src/servers/postgres/recipe.js';
import { REDIS } from '../../src/servers/redis/server.js';
import { startFakeDockerEngine } from '../targets/real/support/fake-docker-engine.js';
import { temporaryDirectory } from '../targets/real/support/temporary-directory.js';

test('a server in a container is published on loopback only, has the password, and is removed', async () => {
  const engine = await startFakeDockerEngine();
  onTestFinished(() => vi.unstubAllEnvs() && engine.stop());
  // Keeps the user's own settings from leading testcontainers to a real engine.
  for (const name of Object.keys(process.env)) if (/^(DOCKER|TESTCONTAINERS)_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', temporaryDirectory());
  vi.stubEnv('DOCKER_HOST', engine.url);
  vi.stubEnv('TESTCONTAINERS_RYUK_DISABLED', 'true');

  for (const [recipe, image, inside] of [
    [POSTGRES, /^postgres:/, '5432/tcp'],
    [REDIS, /^redis:/, '6379/tcp'],
  ]) {
    const server = await startContainer(recipe, { port: 10_002, password: 's3cr3t' });
    const { Image, HostConfig, Env, Cmd } = engine.created;
    expect(Image).toMatch(image);
    expect(HostConfig.PortBindings).toEqual({ [inside]: [{ HostIp: '127.0.0.1', HostPort: '10002' }] });
    expect(String([Env, Cmd])).toContain('s3cr3t');
    await server.stop();
    expect(engine.calls.at(-1)).toMatch(/^DELETE \/containers\/node/);
  }
});
