import { once } from 'node:events';
import { connect } from 'node:net';
import { type Address, isLoopback, LOOPBACK, parseAddress } from '../../base/address.js';

/** Of the protocols that are plain by default, so that no certificate names the host. */
const DEFAULT_PORTS: Readonly<Record<string, number>> = {
  http: 80,
  postgres: 5432,
  postgresql: 5432,
  redis: 6379,
  mysql: 3306,
  mariadb: 3306,
  mongodb: 27017,
};
// Each may follow a name and "=", as in `--db=`. Any other text may be a program or a password, and is left alone.
const URL_START = /^((?:[\w.-]+=)?(?:jdbc:)?(\w+)(?:\+\w+)?:\/\/(?:[^@/\s]*@)?)([\w.-]+)(?::(\d+))?(?=[/?]|$)/;
const ADDRESS_LIST = /^([\w.-]+=)?([\w.-]+:\d+(?:,[\w.-]+:\d+)*)$/;
const ASKS_FOR_TLS = /[?&](sslmode=(require|verify)|(ssl|tls|useSSL)=true)/i;
const PROBE_MS = 1000;

/** Gives the port on loopback that is to stand for an address, or nothing to leave it. */
export type Reroute = (address: Address) => Promise<number | undefined>;

/** A variable or an argument, with the address in its URL, or each in its list of `host:port`, replaced. */
export async function withRelays(text: string, reroute: Reroute): Promise<string> {
  const [start, prefix, scheme = '', host = '', port = DEFAULT_PORTS[scheme]] = URL_START.exec(text) ?? [];
  if (start !== undefined) {
    const isPlain = Object.hasOwn(DEFAULT_PORTS, scheme) && !ASKS_FOR_TLS.test(text) && !text.includes('+srv:');
    const relay = isPlain ? await reroute({ host, port: Number(port) }) : undefined;
    return relay ? `${prefix}${LOOPBACK}:${relay}${text.slice(start.length)}` : text;
  }
  const [, name = '', list] = ADDRESS_LIST.exec(text) ?? [];
  const rerouted = list?.split(',').map(async (item) => {
    const address = parseAddress(item);
    const relay = address && (await reroute(address));
    return relay ? `${LOOPBACK}:${relay}` : item;
  });
  return rerouted ? name + (await Promise.all(rerouted)).join(',') : text;
}

/** As `withRelays`, and also for a pair such as PGHOST and PGPORT, or REDIS_HOST and REDIS_PORT. */
export async function envWithRelays(
  env: Readonly<Record<string, string>>,
  reroute: Reroute,
): Promise<Record<string, string>> {
  const changed: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    changed[name] ??= await withRelays(value, reroute);
    const portName = /^.+HOST$/.test(name) ? name.replace(/HOST$/, 'PORT') : '';
    const port = Number(env[portName]);
    const relay = port > 0 && isLoopback(value) && (await reroute({ host: value, port }));
    if (relay) Object.assign(changed, { [name]: LOOPBACK, [portName]: String(relay) });
  }
  return changed;
}

/** An address at which nothing listens yet may be the one that the child itself is to listen on. */
export async function isListening(address: Address): Promise<boolean> {
  if (address.port > 65535) return false;
  const socket = connect({ ...address, timeout: PROBE_MS });
  socket.on('timeout', () => socket.destroy(new Error('no answer')));
  const isOpen = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return isOpen;
}
