import { InvalidOptionError } from '../../base/errors.js';
import { nearest } from '../../base/nearest.js';
import { type Security, usesSasl, usesTls } from '../../kafka/cluster/security/listeners.js';

/** Throws for the `user` of an option. */
export type UserCheck = (option: string, user: string) => void;

/** Refuses a name that no client could have: an ACL that denies it something would be passed by in silence. */
export function userCheck({ listeners, users }: Security, config: Readonly<Record<string, string>>): UserCheck {
  const takesCertificates = listeners.some((one) => usesTls(one) && !usesSasl(one) && one.clientAuth !== 'none');
  const takesAnyName =
    listeners.some((one) => usesSasl(one) && one.mechanisms.includes('OAUTHBEARER')) ||
    (takesCertificates && 'ssl.principal.mapping.rules' in config);

  return (option, user) => {
    const isKnown = ['*', 'ANONYMOUS', ...users.keys()].includes(user) || (takesCertificates && user.includes('='));
    if (isKnown || takesAnyName || user.startsWith('User:')) return;
    const similar = nearest(user, users.keys());
    const advice =
      (similar && `Did you mean "${similar}"?`) ||
      (takesCertificates && `A client with a certificate goes by its subject: "CN=${user}".`) ||
      (listeners.some(usesSasl) ? 'Add it to security.users.' : 'Without security.users, all are "ANONYMOUS".');
    const problem = `no client could sign in as "${user}". ${advice} For a user who is made later, write "User:${user}".`;
    throw new InvalidOptionError(option, problem);
  };
}
