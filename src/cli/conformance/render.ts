import { OUTCOMES, type Outcome, type Report, type SpecResult, type Totals, totalsOf } from './report.js';

/** A spec, or an error outside any. */
type Entry = Partial<Omit<SpecResult, 'file'>> & { readonly file: string | null };

const TERMINAL_DETAIL_LINES = 12;
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

// Names and error texts come from specs and from a stranger's broker. Whatever is in them stays text.
export const printable = (text: string) =>
  text.replace(UNPRINTABLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
const oneLine = (text: string) => printable(text).replaceAll('\n', '\\n');
const backticksAround = (text: string, least: number) =>
  '`'.repeat([...(text.match(/`+/g) ?? [])].reduce((most, run) => Math.max(most, run.length + 1), least));
const code = (text: string) => `${backticksAround(text, 1)} ${oneLine(text)} ${backticksAround(text, 1)}`;
const block = (text: string) => `${backticksAround(text, 3)}text\n${printable(text)}\n${backticksAround(text, 3)}`;
const row = (cells: readonly unknown[]) =>
  `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const keys = [...new Set(items.map(keyOf))];
  return keys.map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}

const withOutcome = ({ specs }: Report, wanted: Outcome) => specs.filter(({ outcome }) => outcome === wanted);
const reasonsIn = (report: Report) => groupBy(withOutcome(report, 'notApplicable'), ({ detail = '' }) => detail);
const titleOf = ({ file, name }: Entry) => [file ?? 'Outside any file', name].filter(Boolean).join(' > ');
const failuresIn = (report: Report): Entry[] => [...withOutcome(report, 'failed'), ...report.errors];
const wasRunTwice = ({ firstFailure }: Entry) => firstFailure !== undefined;
const latePassesIn = (report: Report) => withOutcome(report, 'passed').filter(wasRunTwice);
const areaOf = ({ file }: SpecResult) => file.replace(/^specs\/|\/.*/gs, '');

function tally(totals: Totals): string {
  const shown = (Object.keys(OUTCOMES) as Outcome[]).filter((outcome) => outcome === 'passed' || totals[outcome] > 0);
  return shown.map((outcome) => `${totals[outcome]} ${OUTCOMES[outcome]}`).join(', ');
}

function verdictOf(report: Report): string {
  const { ok, totals, errors } = report;
  const lateCount = latePassesIn(report).length;
  const late = lateCount > 0 ? ` ${lateCount} passed only at the second try.` : '';
  const outside = errors.length > 0 ? `, and ${errors.length} errors outside specs` : '';
  return `${ok ? 'Every spec that applies passed' : 'Not passed'}: ${tally(totals)}${outside}.${late}`;
}

export const progressLine = (file: string, specs: readonly SpecResult[]) =>
  `${oneLine(file)}: ${tally(totalsOf(specs))}`;

export function toTerminal(report: Report): string {
  const indented = (text: string) =>
    printable(text)
      .split('\n', TERMINAL_DETAIL_LINES)
      .map((line) => `    ${line}`.trimEnd());
  const entry = (label: string, spec: Entry, text = '') => [
    `${label} ${oneLine(titleOf(spec))}`,
    ...indented(text),
    '',
  ];
  return [
    ...latePassesIn(report).flatMap((spec) => entry('PASSED ONLY AT THE SECOND TRY', spec, spec.firstFailure)),
    ...failuresIn(report).flatMap((spec) => entry(wasRunTwice(spec) ? 'FAILED TWICE' : 'FAILED', spec, spec.detail)),
    ...withOutcome(report, 'notRun').map((spec) => `NOT RUN ${oneLine(titleOf(spec))}`),
    ...reasonsIn(report).map(([reason, specs]) => `${specs.length} not applicable. ${oneLine(reason)}`),
    verdictOf(report),
  ].join('\n');
}

function failuresOf(spec: Entry): string[] {
  const { detail = '', firstFailure, whyTriedTwice } = spec;
  const heading = `### ${code(titleOf(spec))}`;
  if (firstFailure === undefined) return [heading, block(detail)];
  const second = spec.outcome === 'failed' ? ['At the second try:', block(detail)] : [];
  const why = whyTriedTwice ? [`It had a second try because: ${code(whyTriedTwice)}`] : [];
  return [heading, ...why, 'At the first try:', block(firstFailure), ...second];
}

export function toMarkdown(report: Report): string {
  const { target, brokerIds, startedAt, kafkaDoubleVersion, specs } = report;
  const list = (some: readonly Entry[]) => some.map((spec) => `- ${code(titleOf(spec))}`).join('\n');
  const section = (heading: string, parts: string[]) => (parts.length > 0 ? [`## ${heading}`, ...parts] : []);
  const headings = Object.values(OUTCOMES).map((label) => label.charAt(0).toUpperCase() + label.slice(1));
  const areas = groupBy(specs, areaOf).map(([area, some]) => row([code(area), ...Object.values(totalsOf(some))]));
  const notRun = withOutcome(report, 'notRun');
  const brokers = brokerIds ? `, with the brokers ${brokerIds.join(', ')}` : '';
  const parts = [
    '# Kafka conformance report',
    `${code(target)}${brokers}. Judged by the specs of kafka-double ${kafkaDoubleVersion} at ${startedAt}.`,
    `**${verdictOf(report)}**`,
    [row(['Area', ...headings]), '|---|--:|--:|--:|--:|', ...areas].join('\n'),
    ...section('Failed', failuresIn(report).flatMap(failuresOf)),
    ...section('Passed only at the second try', latePassesIn(report).flatMap(failuresOf)),
    ...section('Not run', notRun.length > 0 ? [list(notRun)] : []),
    ...section(
      'Not applicable',
      reasonsIn(report).flatMap(([reason, some]) => [`### ${code(reason)}`, list(some)]),
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}
