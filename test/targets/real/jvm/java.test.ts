import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findJava } from '../../../../src/targets/real/jvm/java.js';
import { temporaryDirectory } from '../support/temporary-directory.js';

afterEach(() => vi.unstubAllEnvs());

function installJava(version) {
  const home = temporaryDirectory();
  const command = join(home, 'bin', 'java');
  mkdirSync(join(home, 'bin'));
  writeFileSync(command, `#!/bin/sh\necho 'openjdk version "${version}"' >&2\n`, { mode: 0o755 });
  vi.stubEnv('JAVA_HOME', home);
  return command;
}

test.each(['17.0.15', '25', '26-ea'])('Java %s in JAVA_HOME is used', async (version) => {
  const command = installJava(version);
  expect(await findJava()).toMatchObject({ command });
});

test.each([
  ['1.8.0_402', 8],
  ['11.0.22', 11],
])('Java %s is too old', async (version, major) => {
  installJava(version);
  await expect(findJava()).rejects.toThrow(`from JAVA_HOME, is Java ${major}. Kafka 4.3.1 needs Java 17 or later`);
});

test('a missing Java is named, with what to do', async () => {
  vi.stubEnv('JAVA_HOME', '');
  vi.stubEnv('PATH', temporaryDirectory());
  await expect(findJava()).rejects.toThrow('"java" cannot be run. Kafka 4.3.1 needs Java 17 or later: install it');
});
