import type { Duration } from '../../base/duration.js';
import type { SchemaCodec, SchemaCodecOptions } from '../../registry/codec.js';
import type { SchemaType } from '../../registry/formats/format.js';
import type { RegistryOperation, RegistryRequest } from '../../registry/rest/request.js';
import type { SchemaReference } from '../../registry/store/catalog.js';
import type { CompatibilityLevel } from '../../registry/store/compatibility.js';
import type { Interruption, Rule } from '../rules/types.js';

export interface SchemaRegistryOptions {
  /** An app's hard-coded URL, to answer at within this Node process. It needs nock. */
  url?: string;
  /** By default, a free one. */
  port?: number;
  /** The interface to listen on. 127.0.0.1 by default. */
  host?: string;
}

export interface SchemaRegistry {
  /** For a client: the `url` that was asked for, or else `directUrl`. */
  readonly url: string;
  /** Where it really listens, which a child process can reach too. */
  readonly directUrl: string;

  /** Registers as a client would, but meets no rule. Avro and JSON Schema may be given as objects. */
  register(
    subject: string,
    schema: string | object,
    options?: RegisterOptions,
  ): Promise<{ id: number; version: number }>;
  /** Of one subject, or else of all that have no config of their own. */
  setCompatibility(level: CompatibilityLevel, subject?: string): Promise<void>;
  /** Those with a version that is not deleted, sorted. */
  subjects(): Promise<string[]>;
  /** For `kafka.topic(name, { key, value })`. It decodes by each record's schema id, and needs `subject` to encode. */
  codec<Decoded = unknown>(subject?: string, options?: SchemaCodecOptions): SchemaCodec<Decoded>;

  /** A rule that acts before the registry applies the request. */
  onRequest(operation: RegistryOperation | '*', match?: RegistryMatch): RegistryFault;
  /** A rule that acts after it did, before the client hears. */
  onResponse(operation: RegistryOperation | '*', match?: RegistryMatch): RegistryFault;
}

export interface RegisterOptions {
  /** `'AVRO'` by default. */
  type?: SchemaType;
  references?: readonly SchemaReference[];
}

export interface RegistryMatch {
  /** The request names it, or asks for the id of one of its versions. */
  subject?: string;
  /** A process that `run` started, or its name. */
  process?: { readonly name: string } | string;
  where?: (request: RegistryRequest) => boolean;
  /** Let this many pass first. 0 by default. */
  skip?: number;
  /** Act this often. 1 by default, and `Infinity` for all. */
  times?: number;
}

export interface RegistryFault {
  /** Answers with an HTTP status such as 503, or one of Confluent's codes such as 50001, which is the default. */
  fail(code?: number, message?: string): RegistryRule;
  disconnect(): RegistryRule;
  /** Stalls until `release`. */
  hold(): RegistryRule;
  delay(by: Duration): RegistryRule;
  /** Kills `victim`, by default the sender. */
  crash(victim?: Parameters<Interruption['crash']>[0]): RegistryRule;
}

export interface RegistryRule extends Omit<Rule<RegistryRequest>, 'release'> {
  /** Lets go of all that it holds or delays, or fails it with that code instead, and holds nothing more. */
  release(options?: { fail?: number }): Promise<void>;
}
