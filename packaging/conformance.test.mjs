import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { Project } from './support/project.mjs';

const PASSWORD = 'not-for-the-report';

test('the command checks a service with TLS and SASL', async () => {
  const project = await Project.pinned('vitest-3', 20);
  const bin = project.path('node_modules/.bin/kafka-double');
  const flags = ['--port', '0', '--tls', '--user', `me:${PASSWORD}`, '--client-config', 'client', '--stop-on-eof'];
  const server = spawn(bin, ['serve', ...flags], { cwd: project.directory, env: project.env });
  onTestFinished(() => server.kill());
  await once(createInterface(server.stdout), 'line');

  const words = ['conformance', '--command-config', 'client/client.properties', 'topics/metadata', '-t', 'first send'];
  const { output } = await project.run(bin, words);

  const report = project.read('conformance-report/report.json');
  expect(JSON.parse(report).specs).toMatchObject([
    { name: expect.stringContaining('kafkajs'), outcome: 'passed' },
    { outcome: 'notApplicable', detail: expect.stringContaining('@confluentinc/kafka-javascript is not installed') },
  ]);
  expect(output).toContain('Deleted 1 topic');
  expect(output + report).not.toContain(PASSWORD);

  // The other specs load only if all that they import comes with the package, or is asked for.
  const { dependencies } = JSON.parse(project.read('node_modules/kafka-double/package.json'));
  const specs = 'node_modules/kafka-double/dist/conformance/specs';
  const imported = readdirSync(project.path(specs), { recursive: true })
    .filter((file) => file.endsWith('.mjs'))
    .flatMap((file) => [...project.read(`${specs}/${file}`).matchAll(/^import .*"([^."][^"]*)";$/gm)])
    .map(([, name]) => name);
  expect(new Set(imported.filter((name) => !isBuiltin(name) && !dependencies[name]))).toEqual(
    new Set(['vitest', 'kafkajs']),
  );
});
