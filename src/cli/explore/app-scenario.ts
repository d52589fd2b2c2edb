// A worker loads this, and makes the scenario from what the flags said.
import type { NewRecord } from '../../api/handles/types.js';
import type { Kafka } from '../../api/kafka.js';
import type { WorkerScenario } from '../../explore/workers/messages.js';
import type { KeyedCertificate } from '../../intercept/net/tls/authority.js';
import { firewall } from '../../sim/net/firewall.js';
import { type CannedAnswer, cannedFirewall } from './canned-answers.js';
import { applyRedisData, type RedisLine } from './redis-data.js';
import { applySchemaFiles, type SchemaFile } from './schemas.js';
import { type KnownAddress, ServerRoutes } from './server-routes.js';

export const PLACEHOLDER = /\{(brokers|postgres|redis|registry)\}/g;

/** The app, and what it is given. */
export interface AppSetup {
  readonly name: string;
  /** An entry file for Node, or else a program. */
  readonly command: { readonly file: string } | { readonly program: string };
  readonly args: readonly string[];
  readonly instances: number;
  readonly env: Readonly<Record<string, string>>;
  readonly inputs: readonly { readonly topic: string; readonly records: NewRecord[] }[];
  readonly postgres: { readonly schemas: readonly SchemaFile[] } | undefined;
  readonly redis: { readonly lines: readonly RedisLine[] } | undefined;
  readonly hasRegistry: boolean;
  readonly addresses: readonly KnownAddress[];
  readonly answers: readonly CannedAnswer[];
  readonly certificate: KeyedCertificate | undefined;
}

export async function prepare(app: AppSetup): Promise<WorkerScenario> {
  let isLearning = true;
  const routes = new ServerRoutes(app.addresses);
  firewall.rule = routes.before(await cannedFirewall(app.answers, app.certificate, () => isLearning));
  return async (kafka, { schedule }) => {
    isLearning = schedule.length === 0;
    const { urls, env } = await provide(kafka, app, routes);
    const fill = (text: string) => text.replace(PLACEHOLDER, (_, name) => String(urls[name]));
    for (const [key, value] of Object.entries(app.env)) env[key] = fill(value);
    for (const { topic, records } of app.inputs) await kafka.topic(topic).append(records);
    for (let instance = 1; instance <= app.instances; instance++) {
      const name = app.instances > 1 ? `${app.name}-${instance}` : app.name;
      const options = { name, env: { HOSTNAME: name, ...env } };
      if ('file' in app.command) kafka.run(app.command.file, { ...options, args: app.args.map(fill) });
      else kafka.spawn(app.command.program, app.args.map(fill), options);
    }
  };
}

async function provide(kafka: Kafka, { postgres, redis, hasRegistry }: AppSetup, routes: ServerRoutes) {
  const urls: Record<string, string> = { brokers: kafka.brokers.join(',') };
  const env: Record<string, string> = {};
  if (postgres) {
    const database = await kafka.postgres({ migrate: (url) => applySchemaFiles(postgres.schemas, url) });
    const users = await database.query<{ name: string }>('SELECT usename AS name FROM pg_user');
    routes.provide(
      'postgres',
      database.url,
      users.map(({ name }) => name),
    );
    const { href, hostname, port, username, password, pathname } = new URL(database.url);
    urls.postgres = href;
    Object.assign(env, { DATABASE_URL: href, PGHOST: hostname, PGPORT: port, PGDATABASE: pathname.slice(1) });
    Object.assign(env, { PGUSER: username, PGPASSWORD: password });
  }
  if (redis) {
    const migrate = (url: string) => applyRedisData(redis.lines, url);
    const { url } = await kafka.redis(redis.lines.length > 0 ? { migrate } : {});
    const { hostname, port, password } = new URL(url);
    routes.provide('redis', url);
    urls.redis = url;
    Object.assign(env, { REDIS_URL: url, REDIS_HOST: hostname, REDIS_PORT: port, REDIS_PASSWORD: password });
  }
  if (hasRegistry) env.SCHEMA_REGISTRY_URL = urls.registry = (await kafka.schemaRegistry()).url;
  return { urls, env };
}
