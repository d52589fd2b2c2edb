import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { close, listen } from '../../../../src/targets/real/ports.js';

/** As much of Docker's HTTP API as one container needs. It runs nothing, and records what it was asked. */
export async function startFakeDockerEngine() {
  const engine = { calls: [], created: undefined, running: false, startError: undefined };

  const inspection = () => ({
    Name: '/node',
    Config: { Labels: {} },
    State: { Running: engine.running, Status: engine.running ? 'running' : 'exited' },
    HostConfig: engine.created.HostConfig,
    NetworkSettings: { Networks: {}, Ports: engine.created.HostConfig.PortBindings },
  });

  function answer(call, body) {
    if (call === 'GET /info') return [200, { OperatingSystem: 'fake' }];
    if (call.startsWith('GET /images/')) return [200, {}];
    if (call === 'GET /containers/json') return [200, []];
    if (call === 'GET /containers/node/json') return [200, inspection()];
    if (call.startsWith('GET /containers/node/logs')) return [200, 'the log'];
    engine.calls.push(call);
    if (call.startsWith('POST /containers/create')) {
      engine.created = JSON.parse(body);
      return [201, { Id: 'node' }];
    }
    if (call.startsWith('POST /containers/node/start')) {
      engine.running = engine.startError === undefined;
      return engine.running ? [204] : [500, { message: engine.startError }];
    }
    if (call.startsWith('POST /containers/node/kill')) {
      if (!engine.running) return [409, { message: 'container is not running' }];
      engine.running = false;
      return [204];
    }
    return call.startsWith('DELETE') ? [204] : [200, {}];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = answer(`${request.method} ${request.url.replace(/\?$/, '')}`, await text(request));
    response.writeHead(status, { connection: 'close' }).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
  await listen(server, 0);
  return Object.assign(engine, { url: `tcp://127.0.0.1:${server.address().port}`, stop: () => close(server) });
}
