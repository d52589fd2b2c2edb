import type { Result } from './result.js';

/** XML has no way to write most control characters, nor half of a surrogate pair. */
const escaped = (text: unknown) =>
  String(text)
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** A test case for each finding, and one for the exploration where nothing else fails it. */
export function junitOf({ status, error, seconds, findings }: Result): string {
  const testCase = (name: string, content: string) =>
    `    <testcase classname="kafka-double" name="${escaped(name)}">${content}</testcase>`;
  const cases = findings.map(({ id, summary, remedy, link, isAccepted, failures: [first] }) => {
    const details = escaped(
      [summary, remedy, link, first?.message, `--replay ${first?.replay}`].filter(Boolean).join('\n\n'),
    );
    const message = `message="${escaped(summary)}"`;
    return testCase(id, isAccepted ? `<skipped ${message}/>` : `<failure ${message}>${details}</failure>`);
  });
  const mistake = error === null ? '' : `<error message="${escaped(error.split('\n', 1))}">${escaped(error)}</error>`;
  if (status !== 'failed') cases.push(testCase('explore', mistake));
  const skipped = findings.filter(({ isAccepted }) => isAccepted).length;
  const counts = `tests="${cases.length}" failures="${findings.length - skipped}" errors="${Number(error !== null)}" skipped="${skipped}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    `  <testsuite name="kafka-double explore" ${counts} time="${seconds}">`,
    ...cases,
    '  </testsuite>',
    '</testsuites>',
  ].join('\n');
}
