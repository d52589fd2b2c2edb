import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fileStem, saveTimeline } from '../../../src/api/evidence/timeline-file.js';

function savingTo(setting) {
  const directory = mkdtempSync(join(tmpdir(), 'timelines-'));
  vi.stubEnv('KAFKA_DOUBLE_TIMELINES', setting(directory));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(directory, { recursive: true });
  });
  return directory;
}

test('any title gives a short name of letters, digits and dashes', () => {
  const titles = fc.oneof(fc.string({ unit: 'binary', maxLength: 400, size: 'max' }), fc.string());
  const examples = ['', '..', '../../etc/passwd', 'CON', 'a\0b', '-rf', '𝒜'.repeat(300)].map((title) => [title]);
  const isSafe = (title) => {
    expect(fileStem(title)).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}-]*-[0-9a-f]{6}$/u);
    expect(Buffer.byteLength(fileStem(title))).toBeLessThan(128);
  };
  fc.assert(fc.property(titles, isSafe), { seed: 1, examples });
});

test('titles that differ only in case or punctuation get different names', () => {
  expect(new Set(['a < b', 'a > b', 'A < b'].map(fileStem)).size).toBe(3);
});

test('a second timeline of one title does not replace the first', () => {
  const directory = savingTo((parent) => parent);
  const paths = ['first', 'second'].map((html) => saveTimeline('twice', () => html).replace('HTML timeline: ', ''));
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['first', 'second']);
  expect(readdirSync(directory)).toHaveLength(2);
});

test('a directory that cannot be made is reported, not thrown', () => {
  const directory = savingTo((parent) => join(parent, 'file', 'below'));
  writeFileSync(join(directory, 'file'), '');
  expect(saveTimeline('title', () => '')).toMatch(/could not be saved .*ENOTDIR.*KAFKA_DOUBLE_TIMELINES/);
});

test('off draws nothing', () => {
  savingTo(() => 'off');
  expect(saveTimeline('title', () => expect.unreachable())).toBeUndefined();
});
