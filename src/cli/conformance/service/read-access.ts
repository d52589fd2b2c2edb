import type { CommandLine } from '../../command-line.js';
import { UsageError } from '../../usage-error.js';
import { parseAddresses } from '../read-words.js';
import { type Access, type Login, MECHANISMS } from './access.js';
import { ClientProperties } from './client-properties.js';
import { readTls } from './read-tls.js';

/** Not a flag, since every user of a machine can read a process's arguments. */
export const PASSWORD_VARIABLE = 'KAFKA_SASL_PASSWORD';
const TLS_FLAGS = ['tls', 'ca', 'cert', 'key'] as const;
const SASL_FLAGS = ['user', 'mechanism'] as const;
export const ACCESS_FLAGS = ['command-config', ...TLS_FLAGS, ...SASL_FLAGS] as const;
const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'];

/** `bootstrap` is the address that the properties have, if they do. */
export async function readAccess(line: CommandLine, env: NodeJS.ProcessEnv): Promise<Access & { bootstrap?: string }> {
  const properties = await ClientProperties.read(line.text('command-config'));
  const protocol = properties.get('security.protocol')?.toUpperCase() ?? 'PLAINTEXT';
  if (!PROTOCOLS.includes(protocol)) throw properties.error(`security.protocol must be ${PROTOCOLS.join(' or ')}.`);
  const hasTls = protocol.endsWith('SSL') || TLS_FLAGS.some((flag) => line.has(flag));
  const hasSasl = protocol.startsWith('SASL') || SASL_FLAGS.some((flag) => line.has(flag));
  const bootstrap = properties.get('bootstrap.servers')?.replace(/\w+:\/\/|\s|,$/g, '');
  if (bootstrap && !parseAddresses(bootstrap) && !line.words.some(parseAddresses)) {
    throw properties.error('bootstrap.servers must be host:port, or several with commas between them.');
  }
  return {
    ...(bootstrap && { bootstrap }),
    tls: hasTls ? readTls(line, properties) : undefined,
    login: hasSasl ? readLogin(line, properties, env[PASSWORD_VARIABLE] || undefined) : undefined,
  };
}

function readLogin(line: CommandLine, properties: ClientProperties, secret: string | undefined): Login {
  const named = (
    line.text('mechanism') ??
    properties.get('sasl.mechanism', 'sasl.mechanisms') ??
    'PLAIN'
  ).toUpperCase();
  const mechanism = MECHANISMS.find((known) => known === named);
  if (!mechanism) {
    throw new UsageError(`The SASL mechanism ${JSON.stringify(named)} is not one of ${MECHANISMS.join(', ')}.`);
  }
  if (mechanism === 'OAUTHBEARER') {
    if (secret) return { mechanism, user: '', password: secret.trim() };
    throw new UsageError(
      `OAUTHBEARER needs a token. Get one that lasts for the run, and put it in ${PASSWORD_VARIABLE}.`,
    );
  }
  const user = line.text('user') ?? properties.jaasOption('username') ?? properties.get('sasl.username');
  const password = secret ?? properties.jaasOption('password') ?? properties.get('sasl.password');
  if (!user) throw new UsageError('SASL needs a user. Give --user NAME, or sasl.jaas.config in the properties.');
  if (!password) throw new UsageError(`SASL needs a password. Put it in ${PASSWORD_VARIABLE}, or in the properties.`);
  return { mechanism, user, password };
}
