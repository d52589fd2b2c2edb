import { isIPv6 } from 'node:net';

/** An IP address as Java writes it, which for IPv6 is with all eight groups. */
export function javaAddress(address: string): string {
  const unmapped = address.replace(/^::ffff:(?=\d+\.)/i, '');
  if (!isIPv6(unmapped)) return unmapped;
  const [head = [], tail = []] = unmapped.split('::').map((half) => half.split(':').filter(Boolean));
  return [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail].join(':');
}
