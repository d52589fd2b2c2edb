import { createRequire } from 'node:module';
import { UsageError } from '../usage-error.js';

const ALWAYS = ['vitest', 'kafkajs'];
/** On a service, the specs of these clients are skipped without them. On Kafka itself every spec must run. */
const FOR_EVERY_SPEC = ['@confluentinc/kafka-javascript', '@kafkajs/confluent-schema-registry'];

function isInstalled(name: string): boolean {
  try {
    createRequire(__filename).resolve(`${name}/package.json`);
    return true;
  } catch {
    return false;
  }
}

/** They are no dependencies, so that those who never run the command do not install them. */
export function checkPackages({ needsEverySpec }: { needsEverySpec: boolean }): void {
  const needed = needsEverySpec ? [...ALWAYS, ...FOR_EVERY_SPEC] : ALWAYS;
  const missing = needed.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  throw new UsageError(
    `The specs${needsEverySpec ? ' on a launched Kafka' : ''} need packages that are not installed. Run:\n\n` +
      `  npm install --save-dev ${missing.join(' ')}`,
  );
}
