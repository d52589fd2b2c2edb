export interface Flag {
  /** What the help calls its value. A flag without one is a switch. */
  readonly value?: string;
  readonly repeats?: true;
  readonly help: string;
}

const CLUSTER_FLAGS = {
  brokers: { value: 'N', help: 'How many brokers (1).' },
  topic: { value: 'NAME[:PARTITIONS]', repeats: true, help: 'Creates a topic. May be repeated.' },
  config: { value: 'KEY=VALUE', repeats: true, help: "A broker setting, by Kafka's key. May be repeated." },
} as const;

const OWN_FLAGS = {
  help: { help: 'Shows this.' },
  version: { help: "Shows kafka-double's version." },
} as const;

export const SERVE_FLAGS = {
  port: { value: 'N', help: "The first broker's port, and the others follow (9092). 0 takes free ports." },
  host: { value: 'HOST', help: 'The address to listen on (127.0.0.1). 0.0.0.0 lets other machines in.' },
  advertise: { value: 'HOST', help: 'The host that clients are told to connect to.' },
  ...CLUSTER_FLAGS,
  'broker-ids': { value: 'ID,ID…', help: 'The brokers by id, such as 0,1,2. Otherwise ids start at 1.' },
  'config-file': { value: 'FILE', help: 'Reads a server.properties. KAFKA_… variables and flags win over it.' },
  clock: { value: 'real|manual', help: 'A manual clock moves only through the control port (real).' },
  'kafka-version': { value: 'VERSION', help: 'Offers the APIs and features of an older Kafka, such as 3.9.' },
  'registry-port': { value: 'N', help: 'Also serves a Schema Registry.' },
  'control-port': { value: 'N', help: 'Serves faults, brokers, the clock and the history over HTTP.' },
  'history-limit': { value: 'N', help: 'How many of the latest events the history keeps (10000).' },
  user: { value: 'NAME:PASSWORD', repeats: true, help: 'Requires SASL, and adds this user. May be repeated.' },
  tls: { help: 'Requires TLS, with a certificate made for this run. See --client-config.' },
  security: { value: 'FILE', help: 'Reads the option "security" as JSON: listeners, certificates, ACLs.' },
  'client-config': { value: 'DIRECTORY', help: 'Writes there the settings and the certificate that a client needs.' },
  'stop-on-eof': { help: 'Stops when stdin closes, and so when the parent process dies.' },
  ...OWN_FLAGS,
} as const satisfies Record<string, Flag>;

export const EXPLORE_FLAGS = {
  input: { value: 'TOPIC=FILE', repeats: true, help: 'Records to append first, as lines of JSON. May be repeated.' },
  ...CLUSTER_FLAGS,
  instances: { value: 'N', help: 'How many of the app run side by side (1).' },
  env: {
    value: 'KEY=VALUE',
    repeats: true,
    help: 'May hold {brokers}, {postgres}, {redis} or {registry}. May be repeated.',
  },
  address: {
    value: 'HOST:PORT[=SERVER]',
    repeats: true,
    help: 'Leads there to Kafka, or to postgres or redis. May be repeated.',
  },
  postgres: { help: 'Provides a PostgreSQL, on port 5432 and in DATABASE_URL.' },
  schema: { value: 'FILE', repeats: true, help: 'SQL that sets that up. It implies --postgres. May be repeated.' },
  redis: { help: 'Provides a Redis, on port 6379 and in REDIS_URL.' },
  'redis-data': {
    value: 'FILE',
    repeats: true,
    help: 'Commands that fill it, one on a line. It implies --redis. May be repeated.',
  },
  registry: { help: 'Provides a Schema Registry, in SCHEMA_REGISTRY_URL.' },
  http: {
    value: 'HOST[/PATH][=ANSWER]',
    repeats: true,
    help: 'Answers with a status, a file, or STATUS:FILE (200 and {}).',
  },
  expect: { value: 'exactly-once|at-least-once', help: 'Whether an effect may be repeated (exactly-once).' },
  ignore: { value: 'SINK[.FIELD]', repeats: true, help: 'Not compared, such as outbox.attempts. May be repeated.' },
  faults: { value: 'KIND,KIND…', help: 'The kinds of fault (all but duplicate and poison).' },
  only: { value: 'TEXT', repeats: true, help: 'Strikes only operations with this in their name. May be repeated.' },
  skip: { value: 'TEXT', repeats: true, help: 'Strikes none of those. May be repeated.' },
  accept: { value: 'ID', repeats: true, help: 'A finding that is known, and fails nothing. May be repeated.' },
  depth: { value: 'N', help: 'How many faults one run may have (1).' },
  'max-runs': { value: 'N', help: 'Beyond this many, runs are sampled (1000).' },
  seed: { value: 'N', help: 'Of every random choice (0).' },
  first: { help: 'Stops at the first finding.' },
  replay: { value: 'TOKEN', help: 'Makes only the run that this stands for, and shows its timeline.' },
  shard: { value: 'I/N', help: 'Makes one of N shares of the runs.' },
  workers: { value: 'N', help: 'How many runs go side by side (one for each core).' },
  json: { value: 'FILE', help: 'Writes the result as JSON. With - it takes the place of stdout.' },
  junit: { value: 'FILE', help: 'Writes the result as JUnit XML.' },
  html: { value: 'FILE', help: 'Writes the report there, even of a pass.' },
  ...OWN_FLAGS,
} as const satisfies Record<string, Flag>;

export const CONFORMANCE_FLAGS = {
  'command-config': { value: 'FILE', help: 'Reads a client.properties, for Java or librdkafka. Flags win over it.' },
  tls: { help: 'Connects with TLS.' },
  ca: { value: 'FILE', help: 'The authorities to trust, in PEM. It implies --tls.' },
  cert: { value: 'FILE', help: "The client's certificate, in PEM. It implies --tls." },
  key: { value: 'FILE', help: "That certificate's key, in PEM." },
  user: { value: 'NAME', help: 'Signs in with SASL. The password is read from KAFKA_SASL_PASSWORD.' },
  mechanism: { value: 'NAME', help: 'PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER (PLAIN).' },
  disposable: { help: 'Also runs the specs that could change or overload the whole cluster.' },
  name: { value: 'PATTERN', help: 'Only the specs whose name has this regular expression. Also -t.' },
  bail: { value: 'N', help: 'Stops after so many failures.' },
  workers: { value: 'N', help: 'How many files run side by side (3).' },
  report: { value: 'DIRECTORY', help: 'Where report.json and report.md go (conformance-report).' },
  ...OWN_FLAGS,
} as const satisfies Record<string, Flag>;

export const COMMANDS = {
  conformance: {
    flags: CONFORMANCE_FLAGS,
    usage: 'conformance [HOST:PORT[,HOST:PORT…]] [flags] [specs/…]',
    summary: [
      'Checks that a cluster does what Apache Kafka does, on topics and groups that it makes and then deletes.',
      'Without an address it launches Kafka. Exits with 1 for a difference, and with 2 if it could not judge.',
    ],
  },
  explore: {
    flags: EXPLORE_FLAGS,
    usage: 'explore [flags] -- COMMAND [ARGS]',
    summary: [
      'Learns what an app writes, and reports each fault after which that is lost, repeated or different.',
      'The app finds the cluster in KAFKA_BROKERS. Exits with 1 for a finding, and with 2 if it could not explore.',
    ],
  },
  serve: {
    flags: SERVE_FLAGS,
    usage: 'serve [flags]',
    summary: [
      'Runs an in-memory Kafka cluster until it gets SIGINT or SIGTERM.',
      "It reads KAFKA_… variables as Kafka's images do.",
      'Once it listens, the first line of stdout is its bootstrap addresses, separated by commas.',
    ],
  },
};

export type CommandName = keyof typeof COMMANDS;
export type FlagName = keyof typeof SERVE_FLAGS | keyof typeof EXPLORE_FLAGS | keyof typeof CONFORMANCE_FLAGS;

export function isCommand(word: string | undefined): word is CommandName {
  return word !== undefined && Object.hasOwn(COMMANDS, word);
}

/** Of one command, or of all. */
export function helpText(command?: CommandName): string {
  if (command === undefined) return (Object.keys(COMMANDS) as CommandName[]).map(helpText).join('\n\n');
  const { flags, usage, summary } = COMMANDS[command];
  const rows = Object.entries<Flag>(flags).map(([name, { value = '', help }]) => [`--${name} ${value}`, help] as const);
  const width = Math.max(...rows.map(([typed]) => typed.length));
  const table = rows.map(([typed, help]) => `  ${typed.padEnd(width)}  ${help}`);
  return [`Usage: kafka-double ${usage}`, '', ...summary, '', ...table].join('\n');
}
