import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { type Address, formatAddress, isLoopback, LOOPBACK } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';
import type { KeyedCertificate } from '../../intercept/net/tls/authority.js';
import type { FirewallRule } from '../../sim/net/firewall.js';
import { flagFor } from './server-routes.js';

/** What `--http` says. */
export interface CannedAnswer {
  readonly host: string;
  /** Any port, where it is absent. */
  readonly port: number | undefined;
  /** It is for this path and all under it. */
  readonly path: string;
  readonly status: number;
  readonly type: string;
  readonly body: Uint8Array;
}

/** Leads calls to servers on loopback that give these answers, and refuses any other that would leave the machine. */
export async function cannedFirewall(
  answers: readonly CannedAnswer[],
  certificate: KeyedCertificate | undefined,
  isLearning: () => boolean,
): Promise<FirewallRule> {
  const hosts = new Map<string, { plain: Address; secure: Address }>();
  const nameOf = ({ host, port }: Pick<CannedAnswer, 'host' | 'port'>) => `${host}:${port}`;
  for (const name of new Set(answers.map(nameOf))) {
    const handle = answering(answers.filter((answer) => nameOf(answer) === name));
    const servers = [http.createServer(handle), https.createServer({ ...certificate }, handle)];
    // Their timers would run in real time, and close a connection at another point of each run.
    const [plain, secure] = await Promise.all(
      servers.map((one) => listen(Object.assign(one, { keepAliveTimeout: 0 }))),
    );
    hosts.set(name, { plain, secure } as { plain: Address; secure: Address });
  }
  const refusing = await listen(createServer((socket) => socket.resetAndDestroy()));
  const named = new Set<string>();

  const cannedAt = ({ host, port }: Address) =>
    hosts.get(nameOf({ host: host.toLowerCase(), port })) ??
    hosts.get(nameOf({ host: host.toLowerCase(), port: undefined }));

  const route: FirewallRule['route'] = (address, isTls, process) => {
    const [host, canned] = [address.host.toLowerCase(), cannedAt(address)];
    if (canned) return isTls ? canned.secure : canned.plain;
    if (isLoopback(host) || ['0.0.0.0', '::'].includes(host)) return undefined;
    const problem = `${process.name} would connect to ${formatAddress(address)}, which is not on this machine`;
    const advice = flagFor({ ...address, host });
    if (isLearning()) process.failTest(new KafkaDoubleError(`${problem}. ${advice}`));
    else if (!named.has(host)) console.warn(`kafka-double: After a fault ${problem}, and is refused. ${advice}`);
    named.add(host);
    return refusing;
  };
  return { route, certificate, answersFor: (address) => cannedAt(address) !== undefined };
}

function answering(answers: readonly CannedAnswer[]): http.RequestListener {
  const longestFirst = answers.toSorted((a, b) => b.path.length - a.path.length);
  return (request, response) => {
    const path = `${request.url?.replace(/^http:\/\/[^/]*|\?.*/gs, '')}/`;
    // A client would send its calls to other hosts by the same connection to its proxy.
    if (request.url?.startsWith('http:')) response.setHeader('connection', 'close');
    const {
      status = 404,
      type = 'text/plain',
      body = 'No --http is for this path.',
    } = longestFirst.find((answer) => path.startsWith(`${answer.path}/`)) ?? {};
    request.resume().on('end', () => response.writeHead(status, { 'content-type': type }).end(body));
  };
}

async function listen(server: Server): Promise<Address> {
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  return { host: LOOPBACK, port: (server.address() as AddressInfo).port };
}
