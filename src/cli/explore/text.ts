import type { Conclusion } from '../../explore/exploration.js';
import { counted, printable } from '../../history/words.js';
import { flagOf } from './flag-names.js';
import type { Result } from './result.js';

/** What a person reads. */
export function textOf(result: Result, { report, remarks }: Conclusion, isReplay: boolean): string {
  const { status, error, runs, seconds, findings, effects } = result;
  if (status === 'error') return `kafka-double: ${withFlags(String(error))}`;
  const open = findings.filter(({ isAccepted }) => !isAccepted);
  const accepted = findings.length > open.length ? `, and ${findings.length - open.length} accepted` : '';
  const headline = `${open.length === 0 ? 'No finding' : counted(open.length, 'finding')} in ${isReplay ? 'the replay' : counted(runs, 'run')} (${seconds} s)${accepted}`;
  const items = open.map(({ id, summary, appError, remedy, link, allowedBy, failures }, index) => {
    const others = failures.length > 1 && `${counted(failures.length, 'run')} fail this way.`;
    const mayRepeat = allowedBy.expect && `If repeats are fine, add --expect ${allowedBy.expect}.`;
    const flags = allowedBy.ignore?.map((field) => `--ignore ${field}`);
    const mayDiffer = flags && printable(`If that does no harm, add ${flags.join(' ')}`);
    const last = `Replay: --replay ${failures[0]?.replay}`;
    const lines = [
      appError,
      remedy,
      link && `More: ${link}`,
      mayRepeat,
      mayDiffer,
      [others, !isReplay && `Accept: --accept ${id}`].filter(Boolean).join(' '),
      last,
    ];
    return [`${index + 1}. ${summary}`, ...lines.flatMap((line) => (line ? `   ${line}` : []))].join('\n');
  });
  const known = findings.flatMap(({ id, summary, isAccepted }) => (isAccepted ? `Accepted as ${id}: ${summary}` : []));
  const compared = [
    `Compared: ${effects.compared.join(', ')}`,
    ...(effects.varying.length > 0 ? [`Masked, since they vary by themselves: ${effects.varying.join(', ')}`] : []),
    ...(effects.reads.length > 0 ? [`Taken for reads, and not compared: ${effects.reads.join(', ')}`] : []),
  ].map(printable);
  const [failure] = report.failures;
  const story = isReplay && failure ? [open[0]?.failures[0]?.message, `Timeline:\n${failure.timeline}`] : [];
  return [headline, ...items, ...story, [...known, ...compared, ...remarks.map(withFlags)].join('\n')].join('\n\n');
}

/** The engine names the options of `explore()`. */
function withFlags(text: string): string {
  return text.replace(/`(maxRuns|faults|only|skip|shard|accept)`/g, (_, name) => flagOf(name));
}
