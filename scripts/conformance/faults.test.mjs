import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../markdown.mjs';
import { FAULTS, pathOf, plant, specFileOf } from './faults.mjs';

const manual = readFileSync(join(repository, 'docs/fidelity/conformance.md'), 'utf8');

test.for(FAULTS)('still applies, and is in the manual with its spec: $name', (fault) => {
  expect(plant(fault)).not.toBe(readFileSync(pathOf(fault), 'utf8'));
  expect(existsSync(join(repository, specFileOf(fault)))).toBe(true);
  expect(manual).toContain(`| ${fault.name} | [${fault.spec}](../${specFileOf(fault)}) |`);
});

test('a fault whose text is gone, or is there twice, is refused', () => {
  const fault = { name: 'Off by one', file: 'log.ts', right: 'a < b', wrong: 'a <= b' };
  expect(plant(fault, 'if (a < b)')).toBe('if (a <= b)');
  expect(() => plant(fault, 'if (b > a)')).toThrow('"Off by one" no longer applies');
  expect(() => plant(fault, 'a < b || a < b')).toThrow('2 times');
});
