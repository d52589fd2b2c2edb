import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { Random } from '../../../src/base/random.js';
import { fuzzBatches } from './batches.js';
import { dropBomb } from './bombs.js';
import { fuzzFloods, fuzzScans } from './floods.js';
import { misbehave } from './misbehaving.js';
import { fuzzProperties } from './properties.js';
import { fuzzLogins } from './sasl.js';
import { fuzzFrames, fuzzRequests } from './sessions.js';
import { trySquare } from './squares.js';

/** A seed's remainder picks its target. */
const SUITES = {
  fuzz: [fuzzFrames, fuzzBatches, fuzzProperties, fuzzLogins, ...Array(6).fill(fuzzRequests)],
  floods: [fuzzFloods],
  scans: [fuzzScans],
  squares: [trySquare],
  bombs: [dropBomb],
  misbehaving: [misbehave],
};

async function run({ suite, first, end, progress, directory, isVerbose }) {
  for (let seed = first; seed < end; seed++) {
    const target = SUITES[suite][seed % SUITES[suite].length];
    const result = { seed, target: target.name, inputs: 0, reached: new Set(), failure: undefined };
    let latest = '';
    const begin = (name, input, count = 1) => {
      latest = name;
      result.inputs += count;
      Atomics.add(progress, 0, 1);
      parentPort.postMessage({ latest });
      if (!isVerbose) return;
      const shown = Buffer.isBuffer(input) ? input.toString('latin1') : input;
      const options = { depth: null, maxArrayLength: 4, maxStringLength: 200, breakLength: Infinity, compact: true };
      parentPort.postMessage({ input: `${name} ${inspect(shown, options)}` });
    };
    try {
      await target(new Random(seed), { seed, begin, directory, reach: (state) => result.reached.add(state) });
    } catch (error) {
      result.failure = `${latest}: ${inspect(error, { maxStringLength: 200 }).replace(/(.{300}).+/g, '$1…')}`;
    }
    parentPort.postMessage(result);
  }
}

void run(workerData);
