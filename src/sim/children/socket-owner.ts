import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { endianness } from 'node:os';

const ESTABLISHED = '01';
/** 127.0.0.1 as Linux prints it, which is also how that address ends within one of IPv6. */
const LOOPBACK_HEX = endianness() === 'LE' ? '0100007F' : '7F000001';

/**
 * Whether this user has opened a connection that was accepted on loopback. Only Linux tells. It names root as the owner of
 * any that is closing, so those do not count.
 */
export function isOwnUsers({ remoteAddress, remotePort, localPort }: Socket, readTable = readSocketTable): boolean {
  if (remoteAddress !== '127.0.0.1') return false;
  const end = (port = 0) => `(?:0{16}(?:FFFF0000|0000FFFF))?${LOOPBACK_HEX}:${port.toString(16).padStart(4, '0')}`;
  const row = new RegExp(`: ${end(remotePort)} ${end(localPort)} ${ESTABLISHED}(?: +\\S+){3} +(\\d+) `, 'i');
  const owner = row.exec(readTable('tcp')) ?? row.exec(readTable('tcp6'));
  return owner !== null && Number(owner[1]) === process.geteuid?.();
}

function readSocketTable(name: 'tcp' | 'tcp6'): string {
  try {
    return readFileSync(`/proc/net/${name}`, 'latin1');
  } catch {
    return '';
  }
}
