/** How each service has its clients configured. The names lead to the cluster, and are never looked up. */
export const SERVICES = {
  'Confluent Cloud': {
    address: 'pkc-example.eu-west-1.aws.confluent.cloud:9092',
    mechanism: 'PLAIN',
    username: 'APIKEY7',
    password: 'a+secret/key',
  },
  'Event Hubs': {
    address: 'example.servicebus.windows.net:9093',
    mechanism: 'PLAIN',
    username: '$ConnectionString',
    password: 'Endpoint=sb://example.servicebus.windows.net/;SharedAccessKeyName=send;SharedAccessKey=c2VjcmV0=',
  },
  Aiven: { address: 'kafka.aiven.example:12693', mechanism: 'SCRAM-SHA-256', username: 'avnadmin', password: 'AVNS_a' },
  'MSK with SCRAM': {
    address: 'b-1.example.abc123.c2.kafka.eu-west-1.amazonaws.com:9096',
    mechanism: 'SCRAM-SHA-512',
    username: 'billing',
    password: 'secret',
  },
  'MSK with IAM': {
    address: 'boot-example.c1.kafka-serverless.eu-west-1.amazonaws.com:9098',
    mechanism: 'OAUTHBEARER',
    token: Buffer.from('https://kafka.example/?Action=kafka-cluster%3AConnect').toString('base64url'),
  },
};

export const HOSTED_OPTIONS = {
  target: 'double',
  topics: { orders: {} },
  addresses: [SERVICES.Aiven.address],
  security: {
    tls: true,
    mechanisms: ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'],
    users: Object.fromEntries(
      Object.values(SERVICES).flatMap((one) => (one.token ? [] : [[one.username, one.password]])),
    ),
  },
};
