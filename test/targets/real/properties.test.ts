import { expect, test } from 'vitest';
import { formatProperties } from '../../../src/targets/real/properties.js';

test('plain settings stay readable', () => {
  expect(formatProperties({ listeners: 'A://[::1]:1,B://b:2', 'node.id': '1' })).toBe(
    'listeners=A://[::1]:1,B://b:2\nnode.id=1\n',
  );
});

test('neither a key nor a value can start another setting', () => {
  expect(formatProperties({ 'a=b': 'x\nnode.id=9', '#c': ' C:\\é' })).toBe(
    'a\\u003db=x\\u000anode.id=9\n\\u0023c=\\u0020C:\\u005c\\u00e9\n',
  );
});
