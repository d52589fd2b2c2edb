import type { SaslMechanism } from '../../kafka/cluster/security/listeners.js';

/** Which way a client comes in, and as whom. */
export interface ClientOptions {
  /** The first by default. */
  listener?: string | undefined;
  /** By default the first user that the listener can sign in. With mutual TLS alone, the certificate's common name. */
  user?: string | undefined;
  /** In place of the one in `security.users`: a wrong one, or that of a user who was created since. */
  password?: string | undefined;
  /** By default the listener's first that the user has a password for. */
  mechanism?: SaslMechanism | undefined;
  /** Of the client's certificate, such as `'CN=alice,OU=billing,O=Acme'`. */
  subject?: string | undefined;
}

type KafkajsSasl =
  | { mechanism: 'plain'; username: string; password: string }
  | { mechanism: 'scram-sha-256'; username: string; password: string }
  | { mechanism: 'scram-sha-512'; username: string; password: string }
  | { mechanism: 'oauthbearer'; oauthBearerProvider(): Promise<{ value: string }> };

/** All that a client needs to connect, in each library's words. Certificates and keys are PEM text. */
export interface ClientSettings {
  brokers: string[];
  /** For `new Kafka()`. */
  kafkajs: { brokers: string[]; ssl?: { ca: string; cert?: string; key?: string }; sasl?: KafkajsSasl };
  /** For kcat and Confluent's clients. */
  librdkafka: Record<string, string>;
  /** For Kafka's own client and tools. */
  java: Record<string, string>;
  /** What a process finds in its environment. */
  env: Record<string, string>;
}
