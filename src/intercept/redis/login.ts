import type { Login } from '../../sim/net/firewall.js';
import type { Command } from './commands.js';
import { encodeCommand } from './resp.js';

/** An AUTH or a HELLO with `login` in place of the client's own. Nothing for a command that carries none. */
export function withLogin({ name, args }: Command, { user, password }: Login): Buffer | undefined {
  if (name === 'AUTH') return encodeCommand([name, user, password]);
  const at = name === 'HELLO' ? args.findIndex((arg) => /^AUTH$/i.test(String(arg))) : -1;
  return at < 0 ? undefined : encodeCommand([name, ...args.slice(0, at + 1), user, password, ...args.slice(at + 3)]);
}
