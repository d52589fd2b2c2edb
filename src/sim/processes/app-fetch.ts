import { formatAddress } from '../../base/address.js';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import { outsideProcesses } from '../node/current-process.js';
import type { HttpServer, Incarnation } from './incarnation.js';
import type { ProcessHost } from './process-host.js';

const BASE = 'http://localhost';

/** `app.fetch`. The body has arrived by the time that it resolves, since reading it later would not move the clock. */
export async function fetchFrom(
  current: () => Incarnation,
  { waits }: ProcessHost,
  path: string,
  init: RequestInit = {},
): Promise<Response> {
  let process = current();
  const url = readPath(path);
  const call = `${init.method?.toUpperCase() ?? 'GET'} ${url.pathname}`;
  const death = (when: string, cause?: unknown) => {
    const { change, reason, error = cause } = process.ending ?? {};
    const output = process.output && `\n\nOutput of ${process.name}:\n${process.output}`;
    return new KafkaDoubleError(`${process.name} ${change} ${when}${reason ? `: ${reason}` : ''}.${output}`, {
      cause: error,
    });
  };

  const { boundAt, isSecure } = (await waits.until<HttpServer | false>({
    description: `${process.name} to listen${url.port && ` on port ${url.port}`}, for ${call}`,
    isSelfContained: true,
    isFatal: () => true,
    check() {
      if (process.revival) process = current();
      if (!process.isAlive) throw death(`before ${call}`);
      return chooseServer(process, url.port) ?? false;
    },
  })) as HttpServer;
  if (isSecure) url.protocol = 'https:';
  url.host = formatAddress(boundAt);

  const answered = outsideProcesses(async () => {
    const response = await fetch(url, init);
    if (!response.headers.get('content-type')?.startsWith('text/event-stream')) await response.clone().arrayBuffer();
    return response;
  });
  try {
    return await waits.wait(answered, `${process.name} to answer ${call}`);
  } catch (error) {
    if (error instanceof KafkaDoubleError) throw error;
    if (!process.isAlive) throw death(`during ${call}`, error);
    // All that `fetch` itself says is "fetch failed".
    const { cause } = error as { cause?: Error };
    throw cause ? new KafkaDoubleError(`${call} to ${process.name} failed: ${cause.message}`, { cause }) : error;
  }
}

function readPath(path: unknown): URL {
  const isValid = typeof path === 'string' && /^(\/|https?:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/|$))/.test(path);
  const whole = isValid && path.startsWith('/') ? BASE + path : String(path);
  if (isValid && URL.canParse(whole)) return new URL(whole);
  const expected = "a path such as '/orders', or 'http://localhost:3000/orders' to choose a port";
  throw new InvalidOptionError('path', `expected ${expected}, but got ${JSON.stringify(path)}`);
}

function chooseServer(process: Incarnation, port: string): HttpServer | undefined {
  const servers = process.httpServers;
  if (!servers) {
    throw new KafkaDoubleError(
      `The ports of ${process.name} are not known, since it is a child in real time. Give it one in env, and use kafka.wait(fetch(url)).`,
    );
  }
  const at = (wanted: string | undefined) => servers.find((server) => String(server.port) === wanted);
  if (port !== '') return at(port);
  const chosen = servers.length > 1 ? at(process.env.PORT) : servers[0];
  if (chosen || servers.length === 0) return chosen;
  const ports = servers.map((server) => server.port);
  const advice = `Say which, as in 'http://localhost:${ports[0]}/…'`;
  throw new InvalidOptionError('path', `${process.name} listens on ports ${ports.join(' and ')}. ${advice}`);
}
