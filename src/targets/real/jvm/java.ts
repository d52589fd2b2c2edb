import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { KafkaDoubleError } from '../../../base/errors.js';
import { KAFKA_VERSION } from '../kafka-version.js';
import { KAFKA_JARS } from './jar-list.js';
import { fetchJars } from './jars.js';

const MIN_JAVA_VERSION = 17;
const ADVICE = `Kafka ${KAFKA_VERSION} needs Java ${MIN_JAVA_VERSION} or later: install it and put it on the PATH or in JAVA_HOME, or use the container target.`;

// Tests' JVMs are many and short-lived, so these trade peak speed for a cheap start.
const JVM_OPTIONS = [
  '-Xmx1g',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:-UsePerfData',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  // It repeats its deprecation warnings until they fill the log.
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaConfig=error',
];

export interface KafkaJava {
  /** The `java` executable. */
  readonly command: string;
  /** What `java -version` prints. */
  readonly description: string;
  /** Kafka's broker, clients and tools. */
  readonly classpath: string;
  /** JVM options and the classpath. A main class and its arguments follow them. */
  readonly args: readonly string[];
}

/** How to run any of Kafka's main classes. Downloads the jars on first use. */
export async function kafkaJava(): Promise<KafkaJava> {
  const java = await findJava();
  const classpath = (await fetchJars(KAFKA_JARS)).join(delimiter);
  return { ...java, classpath, args: [...JVM_OPTIONS, '-cp', classpath] };
}

export async function findJava(): Promise<Pick<KafkaJava, 'command' | 'description'>> {
  const { JAVA_HOME } = process.env;
  const command = JAVA_HOME ? join(JAVA_HOME, 'bin', 'java') : 'java';
  const name = JAVA_HOME ? `${command}, from JAVA_HOME,` : '"java"';
  const { stderr } = await promisify(execFile)(command, ['-version']).catch((cause: unknown) => {
    throw new KafkaDoubleError(`${name} cannot be run. ${ADVICE}`, { cause });
  });
  // Up to Java 8, versions read "1.8.0".
  const version = /version "(?:1\.)?(\d+)/.exec(stderr)?.[1];
  if (Number(version) >= MIN_JAVA_VERSION) return { command, description: stderr };
  throw new KafkaDoubleError(`${name} is ${version ? `Java ${version}` : 'of an unknown version'}. ${ADVICE}`);
}
