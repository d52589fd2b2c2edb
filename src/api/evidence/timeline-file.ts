import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const DEFAULT_DIRECTORY = 'kafka-timelines';
/** A letter takes up to four bytes, and most file systems allow a name 255. */
const LONGEST_STEM_BYTES = 120;

const timesUsed = new Map<string, number>();

/** Letters, digits and dashes. The hash tells apart titles that are alike in those, or differ only in case. */
export function fileStem(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const letters = [...words.join('-')].slice(0, LONGEST_STEM_BYTES);
  while (Buffer.byteLength(letters.join('')) > LONGEST_STEM_BYTES) letters.pop();
  const hash = createHash('sha256').update(title).digest('hex').slice(0, 6);
  return `${letters.join('') || 'test'}-${hash}`;
}

/** Gives the line that says where it is, or none if that is turned off. It never throws: a test is failing already. */
export function saveTimeline(title: string, html: () => string): string | undefined {
  const chosen = process.env.KAFKA_DOUBLE_TIMELINES?.trim();
  if (chosen === 'off') return undefined;
  const stem = fileStem(title);
  const count = (timesUsed.get(stem) ?? 0) + 1;
  timesUsed.set(stem, count);
  try {
    const directory = resolve(chosen || DEFAULT_DIRECTORY);
    const isNew = mkdirSync(directory, { recursive: true }) !== undefined;
    if (isNew && !chosen) writeFileSync(join(directory, '.gitignore'), '*\n');
    const path = join(directory, count === 1 ? `${stem}.html` : `${stem}-${count}.html`);
    writeFileSync(path, html());
    return `HTML timeline: ${path}`;
  } catch (error) {
    return `The HTML timeline could not be saved (${error}). Set KAFKA_DOUBLE_TIMELINES to another directory, or to off.`;
  }
}
