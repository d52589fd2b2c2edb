// Measures the double beside real Kafka and kfake. docs/fidelity/speed.md has the method.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { buildKfake } from './contenders/build-kfake.mjs';
import { inFreshProcess } from './support/fresh-process.mjs';
import { formatTable } from './support/table.mjs';

const ROWS = [
  'first-record',
  'further-cluster',
  'five-records',
  'crash',
  'calls',
  'explore',
  'children',
  'single-sends',
  'bulk',
  'idle-advance',
  'memory',
  'growth',
  'flatness',
];
const USAGE = `Usage: npm run bench -- [--double-only] [--no-real] [ROW…]\nRows: ${ROWS.join(', ')}`;

function fail(message, exitCode) {
  console.error(message);
  process.exit(exitCode);
}

function readArguments() {
  try {
    const options = { 'double-only': { type: 'boolean' }, 'no-real': { type: 'boolean' }, help: { type: 'boolean' } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const unknown = positionals.find((name) => !ROWS.includes(name));
    if (unknown !== undefined) throw new Error(`There is no row "${unknown}".`);
    const others = values['no-real'] ? ['kfake'] : ['real', 'kfake'];
    return {
      rows: positionals.length > 0 ? positionals : ROWS,
      contenders: ['double', ...(values['double-only'] ? [] : others)],
    };
  } catch (error) {
    fail(`${error.message}\n${USAGE}`, 2);
  }
}

const { rows, contenders } = readArguments();
if (contenders.includes('kfake')) await buildKfake().catch(({ message }) => fail(message, 1));

const figures = [];
for (const row of rows) {
  console.error(`Measuring ${row}…`);
  try {
    figures.push(...(await inFreshProcess(new URL(`rows/${row}.mjs`, import.meta.url), 'measure', contenders)));
  } catch ({ message }) {
    console.error(`${row} failed: ${message}`);
    process.exitCode = 1;
  }
}
console.log(`\nNode ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log(formatTable(figures, contenders));
