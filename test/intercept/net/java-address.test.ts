import { expect, test } from 'vitest';
import { javaAddress } from '../../../src/intercept/net/java-address.js';

test.each([
  ['127.0.0.1', '127.0.0.1'],
  ['::ffff:127.0.0.1', '127.0.0.1'],
  ['::1', '0:0:0:0:0:0:0:1'],
  ['2001:db8::2:1', '2001:db8:0:0:0:0:2:1'],
  ['1:2:3:4:5:6:7:8', '1:2:3:4:5:6:7:8'],
])('Java writes %s as %s', (address, written) => expect(javaAddress(address)).toBe(written));
