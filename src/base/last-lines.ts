/** The end of `text`, of at most `length` characters. It begins with a whole line, unless that would leave nothing. */
export function lastLines(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.indexOf('\n', text.length - length - 1) + 1;
  return start > 0 && start < text.length ? text.slice(start) : text.slice(-length);
}
