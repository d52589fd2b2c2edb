import { allow, timelineSources } from '../../history/html/page.js';
import { counted } from '../../history/words.js';
import type { Outcome } from '../coverage.js';
import type { Run } from '../run.js';
import { FAULT_KINDS, type Failure, type Finding, type Report } from '../types.js';
import { REPORT_STYLE } from './report-style.js';

/** Each takes some 100 kB. Further failures have their timeline as text. */
const MOST_PAGES = 30;

const escaped = (text: unknown) => String(text).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** One file that needs nothing else. It has no script but that of the timelines within it, which share its policy. */
export function reportPage(
  report: Report,
  runs: ReadonlyMap<Failure, Run>,
  outcomes: readonly Outcome[],
  replayPrefix: string,
): string {
  const { findings, caveats } = report;
  const failures = findings.flatMap((finding) => finding.failures);
  // The first of each finding has a page before any second.
  const paged = new Set(
    [...findings.flatMap((finding) => finding.failures.slice(0, 1)), ...failures].slice(0, MOST_PAGES),
  );
  const anchors = new Map(failures.map((failure, index) => [runs.get(failure), `failure-${index + 1}`]));
  const replayOf = ({ replay }: Failure) => `<pre class="replay">${escaped(replayPrefix + replay)}</pre>`;
  const failureView = (failure: Failure) =>
    failureSection(failure, replayOf(failure), runs.get(failure), anchors, paged.has(failure));
  const findingView = (finding: Finding) => {
    const first = finding.failures[0] as Failure;
    return findingItem(finding, replayOf(first), anchors.get(runs.get(first)));
  };
  const { script, style } = timelineSources();
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)} ${allow(REPORT_STYLE)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Exploration</title>
<style>${REPORT_STYLE}</style>
</head>
<body>
<h1>${counted(findings.length, 'finding')} in ${counted(report.runs, 'run')}</h1>
${caveats.map((caveat) => `<p class="note">${escaped(caveat)}</p>`).join('\n')}
<ol>${findings.map(findingView).join('\n')}</ol>
${outcomes.length > 0 ? `<h2>Points and faults</h2>\n${grid(outcomes, anchors)}` : ''}
<h2>Failures</h2>
${findings.map(({ failures: own }, index) => `<h3>Finding ${index + 1}</h3>\n${own.map(failureView).join('\n')}`).join('\n')}
</body>
</html>
`;
}

function findingItem(
  { id, summary, appError, remedy, link, isAccepted, failures }: Finding,
  replay: string,
  anchor: string | undefined,
): string {
  return `<li class="finding${isAccepted ? ' accepted' : ''}">
<p class="summary">${escaped(summary)}</p>
${appError ? `<pre>${escaped(appError)}</pre>` : ''}${remedy ? `<p>${escaped(remedy)}</p>` : ''}
${replay}
<p class="note"><a href="#${anchor}">${counted(failures.length, 'failing run')}</a> · ${escaped(id)}${isAccepted ? ' · accepted' : ''}${link ? ` · ${escaped(link)}` : ''}</p>
</li>`;
}

function grid(outcomes: readonly Outcome[], anchors: ReadonlyMap<Run | undefined, string>): string {
  const kindOf = ({ trial }: Outcome) => trial.schedule[0]?.kind;
  const kinds = FAULT_KINDS.filter((kind) => outcomes.some((outcome) => kindOf(outcome) === kind));
  const rows = new Map<string, Outcome[]>();
  // A run with several faults stands where its first does, and that is known only of runs with one.
  const firsts = new Map(
    outcomes.flatMap((one) => (one.trial.schedule.length === 1 ? [[one.trial.fault, one.trial]] : [])),
  );
  const inTime = outcomes.toSorted((a, b) => (a.trial.point.time ?? 0) - (b.trial.point.time ?? 0));
  for (const outcome of inTime) {
    const first = firsts.get(outcome.trial.schedule[0] as Outcome['trial']['fault']) ?? outcome.trial;
    if (!rows.get(first.operation)?.push(outcome))
      rows.set(first.operation, [{ ...outcome, trial: { ...outcome.trial, point: first.point } }]);
  }
  const cell = (own: readonly Outcome[]) => {
    const [failed, missed] = ['failed', 'missed'].map((result) => own.filter((one) => one.result === result)) as [
      Outcome[],
      Outcome[],
    ];
    if (own.length === 0) return '<td></td>';
    if (failed.length === 0 && missed.length > 0)
      return `<td class="missed">${missed.length} of ${own.length} missed</td>`;
    if (failed.length === 0) return `<td class="passed">${own.length} passed</td>`;
    const anchor = failed.map(({ run }) => anchors.get(run)).find(Boolean);
    const text = `${failed.length} of ${own.length} failed`;
    return `<td class="failed">${anchor ? `<a href="#${anchor}">${text}</a>` : text}</td>`;
  };
  const row = (own: readonly Outcome[]) => {
    const { process, label, place = '' } = (own[0] as Outcome).trial.point.step;
    const head = `<th scope="row"><span class="note">${escaped(process)}</span> ${escaped(label)} <span class="note">${escaped(place)}</span></th>`;
    return `<tr>${head}${kinds.map((kind) => cell(own.filter((one) => kindOf(one) === kind))).join('')}</tr>`;
  };
  const head = kinds.map((kind) => `<th scope="col">${kind}</th>`).join('');
  return `<div class="grid"><table><thead><tr><td></td>${head}</tr></thead><tbody>${[...rows.values()].map(row).join('\n')}</tbody></table></div>`;
}

function failureSection(
  failure: Failure,
  replay: string,
  run: Run | undefined,
  anchors: ReadonlyMap<Run | undefined, string>,
  hasPage: boolean,
) {
  const { faults, error, timeline } = failure;
  const html = run?.failure?.html;
  const page = hasPage && (typeof html === 'function' ? html() : html);
  const message = String(Object(error).message ?? error).replace(/\n+Last events:[\s\S]*?(?=\n\nOutput of |$)/, '');
  return `<details>
<summary>${escaped(faults.join(', and then ') || 'No fault at all')}</summary>
<pre id="${anchors.get(run)}">${escaped(message)}</pre>
${replay}
${page ? `<iframe title="Timeline" sandbox="allow-scripts" loading="lazy" srcdoc="${page.replace(/[&"]/g, escaped)}"></iframe>` : `<pre>${escaped(timeline)}</pre>`}
</details>`;
}
