import { parseArgs } from 'node:util';
import { parseAddress } from '../../src/base/address.js';
import { describeFinding, describeOutcome } from './report.js';
import { runDifferential } from './run.js';
import { launchJudge, meetJudge } from './sides/judge.js';

const USAGE = `Usage: npm run differential -- [options]

  --seed N            Chooses the sequences. Default: 1
  --requests N        How many requests to compare, at least. Default: 10000
  --target host:port  A running broker, in place of one that is launched
  --parallel N        Sequences side by side. Default: 32
  --sequence N        Replays one sequence of the seed
  --steps N,N,…       With --sequence: only these of its steps`;

const PROGRESS_EVERY = 10_000;

class UsageError extends Error {}

function wholeNumber(option, text, least) {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new UsageError(`--${option} must be a whole number from ${least} up, not "${text}".`);
}

export function readArguments(args) {
  const names = ['seed', 'requests', 'target', 'parallel', 'sequence', 'steps'];
  const options = { ...Object.fromEntries(names.map((name) => [name, { type: 'string' }])), help: { type: 'boolean' } };
  const {
    help,
    seed = '1',
    requests = '10000',
    parallel = '32',
    target,
    sequence,
    steps,
  } = parseArgs({ args, options }).values;
  const address = target === undefined ? undefined : parseAddress(target);
  if (target !== undefined && !address) throw new UsageError(`--target must be host:port, not "${target}".`);
  if (steps !== undefined && sequence === undefined) throw new UsageError('--steps needs --sequence.');
  return {
    help,
    address,
    seed: wholeNumber('seed', seed, 0),
    requests: wholeNumber('requests', requests, 1),
    parallel: wholeNumber('parallel', parallel, 1),
    replay: sequence !== undefined && {
      sequence: wholeNumber('sequence', sequence, 0),
      steps: steps?.split(',').map((step) => wholeNumber('steps', step, 0)),
    },
  };
}

/** Gives the exit code: 0 if the two agree, 1 if they differ, and 2 if they could not be compared. */
export async function main(args, print = console.log) {
  let launched;
  try {
    const { help, address, ...options } = readArguments(args);
    if (help) {
      print(USAGE);
      return 0;
    }
    if (!address) launched = await launchJudge();
    const judge = await meetJudge(address ?? launched.address);
    const target = address ? ` --target ${address.host}:${address.port}` : '';
    const outcome = await runDifferential(judge, {
      ...options,
      onProgress: progressPrinter(print),
      onConfirmed: (kind, { number }) => print(`Shrinking a difference in sequence ${number}: ${kind}`),
      onShrunk: (finding) => print(`\n${describeFinding(finding, target)}\n`),
    });
    print(describeOutcome(outcome));
    return outcome.findings.size === 0 ? 0 : 1;
  } catch (error) {
    const isMisuse = error instanceof UsageError || error.code?.startsWith('ERR_PARSE_ARGS');
    print(isMisuse ? `${error.message}\n\n${USAGE}` : error instanceof TypeError ? error.stack : error.message);
    return 2;
  } finally {
    await launched?.stop();
  }
}

function progressPrinter(print) {
  let next = PROGRESS_EVERY;
  return ({ coverage: { requests }, findings }) => {
    if (requests < next) return;
    next += PROGRESS_EVERY;
    print(`${requests} requests so far, and ${findings.size} differences.`);
  };
}
