import { ENVIRONMENT, type Property } from './deployment.js';
import { isBrokerKey } from './keys.js';
import { parseProperties } from './properties.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Bitnami's image has the longer prefix. */
const SETTING_NAME = /^KAFKA_(CFG_)?(.+)$/;
/** For the JVM, for an image's own scripts, and for this package. */
const NOT_A_SETTING =
  /^KAFKA_(DOUBLE_|JMX_|LOG4J_|TOOLS_LOG4J_|(\w+_)?OPTS$|VERSION$|HOME$|BROKERS$|BOOTSTRAP_SERVERS$|SSL_\w+_(FILENAME|CREDENTIALS)$)/;
/** Only a broker's own environment has one of these. */
const SAYS_BROKER =
  /^((advertised\.)?listeners|advertised\.host\.name|(node|broker)\.id|process\.roles|zookeeper\.connect)$/;
/** Keys that clients have too, so that an app's variables may look like them. */
const SHARED_WITH_CLIENTS =
  /^(ssl\.(?!client\.auth|principal\.)|sasl\.(?!enabled\.|server\.)|compression\.|metrics?\.|socket\.(?!request\.)|(request\.timeout\.ms|fetch\.max\.bytes|connections\.max\.idle\.ms|log\.dir|port|host\.name)$)/;

/** What Bitnami's and wurstmeister's images read besides settings. Each is known by its own name. */
export const IMAGE_VARIABLES = {
  users: 'KAFKA_CLIENT_USERS',
  passwords: 'KAFKA_CLIENT_PASSWORDS',
  topics: 'KAFKA_CREATE_TOPICS',
  topicSeparator: 'KAFKA_CREATE_TOPICS_SEPARATOR',
} as const;

/** The settings among the variables, named as the images of Apache, Confluent and Bitnami name them. */
export function readEnvironment(env: Environment): Property[] {
  const variables = Object.entries(env).flatMap(([name, value]) => {
    const [, ownPrefix, rest] = SETTING_NAME.exec(name) ?? [];
    const isLeftAlone = NOT_A_SETTING.test(name) || Object.values<string>(IMAGE_VARIABLES).includes(name);
    if (rest === undefined || value === undefined || isLeftAlone) return [];
    return { name, value, key: keyOf(rest), isSurelyBrokers: ownPrefix !== undefined };
  });
  const isBrokers = variables.some(({ key, value }) => value !== '' && SAYS_BROKER.test(key));
  return (
    variables
      .filter(
        ({ key, isSurelyBrokers }) =>
          isSurelyBrokers || isBrokers || (isBrokerKey(key) && !SHARED_WITH_CLIENTS.test(key)),
      )
      // Kubernetes sets this one for any service called kafka.
      .filter(({ name, value }) => name !== 'KAFKA_PORT' || !value.includes('://'))
      .sort((a, b) => Number(a.isSurelyBrokers) - Number(b.isSurelyBrokers))
      .map(({ name, key, value }) => ({ key, value: unescaped(name, value), source: ENVIRONMENT, place: name }))
  );
}

function keyOf(name: string): string {
  return name.toLowerCase().replace(/_{1,3}/g, ({ length }) => '._-'.charAt(length - 1));
}

/** The images write a value into a server.properties as it is, so a backslash escapes, or continues the line. */
function unescaped(name: string, value: string): string {
  return parseProperties(`key=${value.replace(/(?<![\\\r])\r?\n/g, ' ')}`, () => name)[0]?.value ?? '';
}
