import { InvalidOptionError, KafkaDoubleError } from '../base/errors.js';
import type { CommandLine } from './command-line.js';
import type { FlagName } from './flags.js';
import { UsageError } from './usage-error.js';

const FLAGS_OF_OPTION: Readonly<Record<string, readonly FlagName[]>> = {
  port: ['port', 'config-file'],
  host: ['host', 'config-file'],
  advertise: ['advertise', 'config-file'],
  brokers: ['broker-ids', 'config-file'],
  topics: ['topic'],
  config: ['config', 'config-file'],
  version: ['kafka-version'],
  security: ['security', 'user', 'tls', 'config-file'],
};

/** Says an error of `startKafka` in terms of the flags and the variables that were given. */
export function inTermsOfFlags(error: unknown, line: CommandLine, hasVariables: boolean): unknown {
  if (!(error instanceof InvalidOptionError)) return error;
  const { option, problem } = error;
  if (option.endsWith('port') && /is in use|cannot be opened/.test(problem)) return portError('port', problem);
  if (option === 'host' && problem.includes('this machine ('))
    return new KafkaDoubleError(`${problem}. Choose another with --host.`);
  const [name = '', ...path] = option.split('.');
  const flags = FLAGS_OF_OPTION[name] ?? [];
  const given = flags.filter((flag) => line.has(flag)).map((flag) => `--${flag}`);
  if (hasVariables) given.push('KAFKA_… variables');
  const subject = given.join(' or ') || (flags[0] ? `--${flags[0]}` : name);
  const advice = problem.replace(
    'Add security: { acls: true }.',
    'Set authorizer.class.name, or give --security a file with "acls".',
  );
  return new UsageError([subject, ...(path.length > 0 ? [path.join('.')] : []), advice].join(': '));
}

/** The advice that follows the first sentence is for those who call `startKafka`. */
export function portError(flag: FlagName, problem: string): KafkaDoubleError {
  const [what] = problem.split('. ');
  return new KafkaDoubleError(`${what}. Choose another with --${flag}, or take a free one with --${flag} 0.`);
}
