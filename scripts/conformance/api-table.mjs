const FILES_NAMED = 3;
const HEADER = '| Key | API | Versions served | Not sent by any spec | Spec files |\n|--:|---|---|---|---|\n';

/** `[0, 1, 2, 5]` as `0–2, 5`. */
export function ranges(versions) {
  const firsts = versions.filter((version) => !versions.includes(version - 1));
  const lasts = versions.filter((version) => !versions.includes(version + 1));
  return firsts.map((first, index) => (first === lasts[index] ? `${first}` : `${first}–${lasts[index]}`)).join(', ');
}

const link = ({ file }) => `[${file.replace(/^specs\/|\.spec\.ts$/g, '')}](${file.replace(/^specs\//, '')})`;

function rowOf({ key, api, versions }, files) {
  const senders = files
    .map(({ file, requests, source }) => ({
      file,
      sent: versions.filter((version) => requests[api]?.[version]),
      mentions: source.split(new RegExp(`\\b${api}\\b`)).length,
    }))
    .filter(({ sent }) => sent.length > 0)
    .sort((a, b) => b.sent.length - a.sent.length || b.mentions - a.mentions || (a.file < b.file ? -1 : 1));
  const unsent = versions.filter((version) => !senders.some(({ sent }) => sent.includes(version)));
  const others = senders.length > FILES_NAMED ? ` and ${senders.length - FILES_NAMED} more` : '';
  const named = senders.slice(0, FILES_NAMED).map(link).join(', ');
  return `| ${key} | ${api} | ${ranges(versions)} | ${ranges(unsent)} | ${named}${others} |\n`;
}

/** The page with its table made anew from the APIs that are served, and the requests of each spec file. */
export function withTable(page, served, files) {
  const [before, after] = page.split(HEADER);
  if (after === undefined) throw new Error(`The page has no table that starts with:\n${HEADER}`);
  return before + HEADER + served.map((api) => rowOf(api, files)).join('') + after.replace(/^(\|.*\n)*/, '');
}

export function rowsOf(page) {
  const [rows] = /^(\|.*\n)*/.exec(page.split(HEADER)[1]);
  return rows.split('\n').flatMap((row) =>
    row
      ? [
          row
            .split('|')
            .slice(1, -1)
            .map((cell) => cell.trim()),
        ]
      : [],
  );
}
