import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { kafkaJava } from '../../../src/targets/real/jvm/java.js';
import { composeServices, imageEnvironment } from './support/compose-file.js';
import { temporaryDirectory } from './support/temporary-directory.js';

// The class that the image runs to turn variables into settings is in Kafka's jars, so this needs no Docker.
test.each(composeServices().slice(0, 2))(
  "the image's launcher reads the settings of $name from its variables, and formats it",
  async ({ settings }) => {
    const [defaults, mounted, final, data] = Array.from({ length: 4 }, temporaryDirectory);
    for (const name of ['log4j2.yaml', 'tools-log4j2.yaml']) writeFileSync(join(defaults, name), '');
    const expected = { ...settings, 'log.dirs': data };
    const { command, args } = await kafkaJava();

    await promisify(execFile)(
      command,
      [...args, 'kafka.docker.KafkaDockerWrapper', 'setup', '-D', defaults, '-M', mounted, '-F', final],
      { env: { PATH: process.env.PATH, ...imageEnvironment(expected) } },
    );

    const written = readFileSync(join(final, 'server.properties'), 'utf8').trim().split('\n');
    expect(written.sort()).toEqual(
      Object.entries(expected)
        .map(([key, value]) => `${key}=${value}`)
        .sort(),
    );
    expect(existsSync(join(data, 'meta.properties'))).toBe(true);
  },
);
