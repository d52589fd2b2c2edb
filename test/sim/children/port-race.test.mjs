import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cluster } from '../../api/support/cluster.js';
import { project } from '../loader/support.mjs';

const SERVER = `
import os, socket, time
server = socket.socket()
server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
server.bind(('127.0.0.1', 0))
port = server.getsockname()[1]
with open('draft', 'w') as file: file.write(str(port))
os.rename('draft', 'port')
while not os.path.exists('taken'): time.sleep(0.01)
server.listen()
print(server.getsockname()[1] != port)`;

test.runIf(process.platform === 'linux')(
  'a child whose port is taken between bind and listen gets another',
  async () => {
    const cwd = project({});
    const child = (await cluster()).spawn('python3', ['-c', SERVER], { cwd });
    await expect.poll(() => existsSync(join(cwd, 'port')), { timeout: 60_000 }).toBe(true);
    const rival = createServer().listen(Number(readFileSync(join(cwd, 'port'), 'utf8')), '127.0.0.1');
    onTestFinished(() => void rival.close());
    await once(rival, 'listening');
    writeFileSync(join(cwd, 'taken'), '');
    expect(await child.result()).toBe('True\n');
  },
);
