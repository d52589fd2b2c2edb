// All of it, or the build would split what the package's entry loads into more files, which load more slowly.
import './for-specs.js';
import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { KafkaDoubleError } from '../../base/errors.js';
import { badValue, type CommandLine } from '../command-line.js';
import { packageVersion } from '../package-version.js';
import { EXIT, type Terminal } from '../terminal.js';
import { UsageError } from '../usage-error.js';
import { checkPackages } from './packages.js';
import { parseAddresses, readWords } from './read-words.js';
import { printable, toMarkdown, toTerminal } from './render.js';
import { createReport, REPORT_FILES, type Report, type Results } from './report.js';
import { runSpecs, specFiles } from './run-specs.js';
import { chooseSecondTry, withSecondTry } from './second-try.js';
import { cleanUp } from './service/clean-up.js';
import { openGateways } from './service/gateways.js';
import { ACCESS_FLAGS, readAccess } from './service/read-access.js';
import { Service } from './service/service.js';
import type { SpecRun } from './spec-run.js';

const LAUNCHED = ['real', 'container', 'jvm'];

type Choice = Omit<SpecRun, 'target'>;

/** Gives the exit code. */
export async function conformanceCommand(line: CommandLine, terminal: Terminal): Promise<number> {
  const directory = prepareDirectory(line.text('report') ?? 'conformance-report');
  const { address, files } = readWords([...line.words.slice(1), ...line.rest], specFiles());
  const choice = {
    files,
    namePattern: readPattern(line),
    bail: line.integer('bail', 1),
    workers: line.integer('workers', 1) ?? 3,
  };
  const { bootstrap, ...access } = await readAccess(line, process.env);
  const target = address ?? bootstrap ?? (process.env.KAFKA_DOUBLE_TARGET?.trim() || 'real');
  const addresses = parseAddresses(target);
  if (!addresses) checkLaunch(target, line);
  checkPackages({ needsEverySpec: !addresses });

  const run = { kafkaDoubleVersion: packageVersion(), startedAt: new Date().toISOString(), target };
  const service = addresses && (await Service.find(addresses, access));
  const { isVoid, ...results } = service
    ? await judgeService(service, choice, line.has('disposable'), terminal)
    : { ...(await judge({ ...choice, target }, terminal)), isVoid: false };
  if (results.specs.length + results.errors.length === 0) throw new KafkaDoubleError('No spec was run.');
  const report = createReport({ ...run, brokerIds: service?.brokerIds ?? null }, results);
  publish(report, directory, terminal);
  if (report.ok) return EXIT.ok;
  return report.totals.failed > 0 && !isVoid ? EXIT.failed : EXIT.mistake;
}

/** A run that cannot start must not leave an earlier one's verdict in its place. */
function prepareDirectory(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    for (const file of Object.values(REPORT_FILES)) rmSync(join(path, file), { force: true });
    return resolve(path);
  } catch (error) {
    throw new UsageError(`--report: ${path} cannot be used as a directory (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function readPattern(line: CommandLine): string | undefined {
  const pattern = line.text('name');
  try {
    return pattern && new RegExp(pattern).source;
  } catch {
    throw badValue('name', 'a regular expression', String(pattern));
  }
}

function checkLaunch(target: string, line: CommandLine): void {
  const flag = ACCESS_FLAGS.find((name) => line.has(name));
  if (flag) throw new UsageError(`--${flag} is for a cluster that is running. Give its address, as host:port.`);
  if (LAUNCHED.includes(target)) return;
  const choices = `${LAUNCHED.join(', ')} or host:port`;
  throw new UsageError(`KAFKA_DOUBLE_TARGET is ${JSON.stringify(target)}, but conformance needs ${choices}.`);
}

async function judge(run: SpecRun, terminal: Terminal): Promise<Results> {
  const first = await runSpecs(run, terminal);
  const again = run.bail ? undefined : chooseSecondTry(first);
  if (!again) return first;
  terminal.print('\nRunning once more the specs that Kafka itself fails now and then.');
  return withSecondTry(first, await runSpecs({ ...run, ...again }, terminal));
}

async function judgeService(service: Service, choice: Choice, isDisposable: boolean, terminal: Terminal) {
  const tag = `kd${randomBytes(4).toString('hex')}`;
  const gateways = await openGateways(service);
  terminal.print(`Brokers ${service.brokerIds.join(', ')} answer. All that this run makes has ${tag} in its name.`);
  try {
    const { specs, errors } = await judge(
      { ...choice, target: { gateways: gateways.addresses, tag, isDisposable } },
      terminal,
    );
    // A connection that could not be made looks like a difference to the spec that meets it.
    const lost = specs.some(({ outcome }) => outcome === 'failed') ? [...gateways.failures] : [];
    return { specs, errors: [...errors, ...lost.map((detail) => ({ file: null, detail }))], isVoid: lost.length > 0 };
  } finally {
    gateways.close();
    const { deleted, left } = await cleanUp(service, tag);
    terminal.print(`Deleted ${deleted}.`);
    if (left.length > 0)
      terminal.warn(printable(`Not all that has ${tag} in its name is gone:\n  ${left.join('\n  ')}`));
  }
}

function publish(report: Report, directory: string, terminal: Terminal): void {
  const [json, markdown] = [join(directory, REPORT_FILES.json), join(directory, REPORT_FILES.markdown)];
  writeFileSync(json, `${JSON.stringify(report, null, 2)}\n`);
  writeFileSync(markdown, toMarkdown(report));
  terminal.print(`\n${toTerminal(report)}\nThe report on ${report.target} is in ${markdown} and ${json}`);
}
