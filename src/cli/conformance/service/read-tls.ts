import { type ConnectionOptions, createSecureContext, type SecureContextOptions } from 'node:tls';
import type { CommandLine } from '../../command-line.js';
import { readFileOf } from '../../read-file.js';
import { UsageError } from '../../usage-error.js';
import type { ClientProperties } from './client-properties.js';

const JKS_MAGIC = 'feedfeed';
const isPem = (content: Buffer | string) => content.includes('-----BEGIN ');

/** Properties join the lines of PEM with spaces, or with nothing. */
function withLines(pem: string | undefined): string | undefined {
  return pem?.replace(/\s*(-----(?:BEGIN|END) [A-Z\d ]+-----)\s*([^-]*)/g, (_, mark: string, body: string) => {
    return [mark, ...(body.replace(/\s/g, '').match(/.{1,64}/g) ?? []), ''].join('\n');
  });
}

export function readTls(line: CommandLine, properties: ClientProperties): ConnectionOptions {
  const options = { ca: readAuthorities(line, properties), ...readIdentity(line, properties) };
  const algorithm = properties.get('ssl.endpoint.identification.algorithm');
  const checksName = algorithm !== '' && algorithm !== 'none';
  try {
    return {
      secureContext: createSecureContext(options),
      ...(!checksName && { checkServerIdentity: () => undefined }),
    };
  } catch (error) {
    const advice = 'Check that the two belong together, and the password if there is one';
    throw new UsageError(`The client's certificate and key cannot be used: ${(error as Error).message}. ${advice}.`);
  }
}

function fileOf(line: CommandLine, flag: 'ca' | 'cert' | 'key'): Buffer | undefined {
  const path = line.text(flag);
  const content = path === undefined ? undefined : readFileOf(flag, path);
  if (content && !isPem(content)) throw new UsageError(`--${flag}: ${path} is not in PEM.`);
  return content;
}

function readAuthorities(line: CommandLine, properties: ClientProperties): Buffer | string | undefined {
  const ca =
    fileOf(line, 'ca') ??
    withLines(properties.get('ssl.truststore.certificates', 'ssl.ca.pem')) ??
    properties.file('ssl.truststore.location') ??
    (properties.get('ssl.ca.location') === 'probe' ? undefined : properties.file('ssl.ca.location'));
  if (ca === undefined || isPem(ca)) return ca;
  throw properties.error(
    'its trust store is not in PEM. Run "keytool -list -rfc -keystore STORE > ca.pem", and add --ca ca.pem.',
  );
}

function readIdentity(line: CommandLine, properties: ClientProperties): SecureContextOptions {
  const passphrase = properties.get('ssl.key.password');
  if (line.has('cert') !== line.has('key')) throw new UsageError('--cert and --key go together.');
  if (line.has('cert')) return { cert: fileOf(line, 'cert'), key: fileOf(line, 'key'), passphrase };
  const store = properties.file('ssl.keystore.location');
  if (store?.toString('hex', 0, 4) === JKS_MAGIC) {
    throw properties.error('its key store is JKS. Convert it with "keytool -importkeystore -deststoretype PKCS12".');
  }
  if (store && !isPem(store)) return { pfx: store, passphrase: properties.get('ssl.keystore.password') ?? passphrase };
  const read = (fileKey: string, ...keys: string[]) =>
    withLines(properties.get(...keys)) ?? properties.file(fileKey) ?? store;
  return {
    cert: read('ssl.certificate.location', 'ssl.keystore.certificate.chain', 'ssl.certificate.pem'),
    key: read('ssl.key.location', 'ssl.keystore.key', 'ssl.key.pem'),
    passphrase,
  };
}
