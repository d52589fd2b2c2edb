import { inspect, isDeepStrictEqual } from 'node:util';
import { API_TABLES } from '../../src/kafka/protocol/generated/api-tables.js';
import { inRange } from '../../src/kafka/protocol/tables.js';
import { errorCodesIn } from './coverage.js';

const show = (value) =>
  inspect(value, { depth: null, breakLength: Number.POSITIVE_INFINITY, compact: true, maxStringLength: 200 });

/** The steps that lead to a difference, the fields that differ, and the command that replays it. */
export function describeFinding({ sequence, steps, result }, extraArguments = '') {
  const { difference, differences, transcript, prefix } = result;
  const { turn } = difference;
  const turns = [
    ...transcript.filter(({ step }) => step.index <= difference.step.index),
    ...(turn.isProbe ? [turn] : []),
  ];
  const fields = differences.filter((each) => each.turn === turn && !each.explanation);
  const replay = `--seed ${sequence.seed} --sequence ${sequence.number} --steps ${steps.map(({ index }) => index)}`;
  const lines = [
    `${turn.double.api} v${turn.double.version} differs, in a sequence on ${sequence.theme}:`,
    ...turns.map((each) => `${each === turn ? '>' : ' '} ${describeTurn(each)}`),
    ...fields.flatMap(({ path, double, kafka }) => [
      `  ${path}`,
      `    double: ${show(double)}`,
      `    Kafka:  ${show(kafka)}`,
    ]),
    `  Replay: npm run differential -- ${replay}${extraArguments}`,
  ];
  return lines.join('\n').replaceAll(prefix, '');
}

function describeTurn({ double: { actor, api, version }, kafka, seen, request }) {
  const errors = [...new Set(errorCodesIn(seen?.kafka))].join(', ');
  const sent = show(sentFields(request(), API_TABLES[api].request.fields, version));
  return `${actor}: ${api} v${version} ${sent} → ${kafka.hasBody ? errors || 'answered' : kafka.answer}`;
}

/** Leaves out the fields that this version does not have, and the tagged ones that were not sent. */
function sentFields(value, fields, version) {
  if (Array.isArray(value)) return value.map((item) => sentFields(item, fields, version));
  if (!fields || value === null) return value;
  const sent = fields.filter(
    (field) =>
      inRange(version, field.versions) &&
      !(field.tag !== undefined && isDeepStrictEqual(value[field.name], field.default)),
  );
  return Object.fromEntries(sent.map(({ name, fields }) => [name, sentFields(value[name], fields, version)]));
}

export function describeOutcome({ seed, sequences, coverage, findings, explained, unrepeated }) {
  const { requests, apis, versions, missed, errors, errorNames } = coverage;
  return [
    `Seed ${seed}: ${requests} requests in ${sequences} sequences.`,
    `APIs: ${errors.size} of ${apis.length}. Versions: ${versions.length - missed.length} of ${versions.length}.`,
    ...(missed.length > 0 && missed.length <= 20 ? [`Not sent: ${missed.join(', ')}.`] : []),
    `Errors seen: ${errorNames.length}. ${errorNames.join(', ')}`,
    ...[...explained].map(([name, count]) => `Explained, in ${count} sequences: ${name}.`),
    ...unrepeated.map(
      ({ sequence, kind, timesSeen }) =>
        `Did not come back when sequence ${sequence.number} was rerun, in try ${timesSeen + 1}: ${kind}.`,
    ),
    `Unexplained differences: ${findings.size}.`,
  ].join('\n');
}
