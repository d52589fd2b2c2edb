import { InvalidOptionError } from '../../base/errors.js';
import { OWN_USER, PASSWORD_MECHANISMS, type Passwords } from '../../kafka/cluster/security/listeners.js';
import { checkKeys, isObject } from '../handles/arguments.js';

/** No error here shows what was given, since that may be a password. */
export function readUsers(users: unknown = {}): Map<string, Passwords> {
  if (!isObject(users))
    throw new InvalidOptionError('security.users', "expected an object such as { alice: 'secret' }");
  return new Map(Object.entries(users).map(([name, given]) => [name, readUser(name, given)]));
}

function readUser(name: string, given: unknown): Passwords {
  const option = `security.users.${name}`;
  if (name === OWN_USER) throw new InvalidOptionError(option, 'that is the name of the harness. Choose another.');
  if (!isText(name)) throw new InvalidOptionError(option, 'a name must be some text, with no control character.');
  const passwords = isObject(given) ? given : Object.fromEntries(PASSWORD_MECHANISMS.map((each) => [each, given]));
  checkKeys(option, passwords, PASSWORD_MECHANISMS);
  const values = Object.values(passwords);
  if (values.length > 0 && values.every(isText)) return passwords;
  throw new InvalidOptionError(option, "expected a password as text, or one for each mechanism: { PLAIN: 'secret' }");
}

export function isText(text: unknown): text is string {
  return typeof text === 'string' && /^\P{Cc}+$/u.test(text);
}
