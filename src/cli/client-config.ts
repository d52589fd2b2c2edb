import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ClientSettings } from '../sim/processes/client-settings.js';
import { UsageError } from './usage-error.js';

/** librdkafka's settings that hold PEM, which its one-line files cannot, and the files that take their place. */
const PEM_FILES = new Map([
  ['ssl.ca.pem', 'ca.pem'],
  ['ssl.certificate.pem', 'client.pem'],
  ['ssl.key.pem', 'client.key'],
]);
const JAVA_ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n' };

export function writeClientConfig(directory: string, { librdkafka, java }: ClientSettings): void {
  const write = (name: string, text: string) => {
    writeFileSync(join(directory, name), text, { mode: 0o600 });
    return resolve(directory, name);
  };
  try {
    mkdirSync(directory, { recursive: true });
    const settings = Object.entries(librdkafka).map(([key, value]) => {
      const name = PEM_FILES.get(key);
      return name ? `${key.replace(/pem$/, 'location')}=${write(name, value)}\n` : `${key}=${value}\n`;
    });
    write('librdkafka.conf', settings.join(''));
    write(
      'client.properties',
      Object.entries(java)
        .map(([key, value]) => `${key}=${escapeForJava(value)}\n`)
        .join(''),
    );
  } catch (error) {
    throw new UsageError(`--client-config: cannot write to ${directory} (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function escapeForJava(value: string): string {
  return value.replace(
    /[^ -[\]-~]/g,
    (unit) => JAVA_ESCAPES[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
