import { isIP } from 'node:net';
import { LOOPBACK, parseAddress } from '../../base/address.js';
import type { Advertised } from '../../intercept/net/layout.js';
import { invalid } from '../handles/arguments.js';

const LAST_PORT = 65535;

export function isHost(text: unknown): text is string {
  return typeof text === 'string' && (isIP(text) !== 0 || /^\w[\w.-]*$/.test(text));
}

export function readHost(host: unknown = LOOPBACK): string {
  if (isHost(host)) return host;
  throw invalid('host', "a name or an IP address of this machine, such as '0.0.0.0'", host);
}

/** Empty for free ports. */
export function readPorts(option: string, given: unknown, brokers: number): number[] {
  if (given === undefined || given === 0) return [];
  const ports = typeof given === 'number' ? Array.from({ length: brokers }, (_, index) => given + index) : given;
  if (Array.isArray(ports) && ports.length === brokers && ports.every(isPort)) return ports;
  throw invalid(option, `a number from 1 to ${LAST_PORT - brokers + 1}, or a list with a port for each broker`, given);
}

export function readAdvertised(option: string, given: unknown, brokers: number): Advertised[] {
  if (given === undefined) return [];
  const entries = Array.isArray(given)
    ? given.map((text) => readAddress(text, 0))
    : Array.from({ length: brokers }, (_, index) => readAddress(given, index));
  if (entries.length === brokers && entries.every((entry) => entry !== undefined)) return entries;
  const expected =
    "a host that clients can dial, such as 'localhost' or 'kafka:19092', or a list with one for each broker";
  throw invalid(option, expected, given);
}

function readAddress(text: unknown, portOffset: number): Advertised | undefined {
  if (text === '0.0.0.0' || text === '::') return undefined;
  if (isHost(text)) return { host: text };
  const address = typeof text === 'string' ? parseAddress(text) : undefined;
  return address && isPort(address.port + portOffset) ? { ...address, port: address.port + portOffset } : undefined;
}

function isPort(port: number): boolean {
  return Number.isInteger(port) && port >= 1 && port <= LAST_PORT;
}
