import { createHash } from 'node:crypto';
import type { Recording } from '../entries.js';
import { toPageData } from './page-data.js';
import { pageScript } from './page-script.js';
import { PAGE_STYLE, ROW_HEIGHT_PX } from './page-style.js';
import { pageViews } from './page-views.js';

export const allow = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** All the code and style of a timeline, which a policy allows by their hashes. */
export function timelineSources(): { script: string; style: string } {
  // A browser hashes the script after it has made every line end in LF.
  const script = `(${pageScript})(window, ${pageViews}, ${ROW_HEIGHT_PX});`.replace(/\r\n?/g, '\n');
  return { script, style: PAGE_STYLE };
}

/** One file that needs nothing else, and whose policy lets it load nothing and run no script but its own. */
export function htmlTimeline(recording: Recording): string {
  const { script } = timelineSources();
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(PAGE_STYLE)}; base-uri 'none'; form-action 'none'`;
  // Users' text is in here alone. Without a "<" it cannot end its element.
  const data = JSON.stringify(toPageData(recording)).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kafka timeline</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<header>
<h1>Kafka timeline</h1>
<input id="filter" type="search" aria-label="Filter" placeholder="Filter by topic, key, API or error" autocomplete="off">
<label><input id="notable" type="checkbox"> Only faults, errors and rebalances</label>
<button id="next-fault" type="button">Next fault</button>
<span id="count" role="status"></span>
</header>
<main>
<div id="scroller">
<div id="lanes" role="group" aria-label="Lanes"></div>
<div id="rows" role="listbox" aria-label="Timeline" tabindex="0"></div>
</div>
<aside id="details" aria-label="Details" tabindex="0" hidden></aside>
</main>
<footer id="notes">
<p><kbd>↑</kbd> <kbd>↓</kbd> move, <kbd>n</kbd> <kbd>p</kbd> next and previous fault, <kbd>/</kbd> filter, <kbd>Esc</kbd> close the details</p>
</footer>
<script id="data" type="application/json">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}
