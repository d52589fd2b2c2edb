import { expect, onTestFinished, test, vi } from 'vitest';
import { ChildNetwork } from '../../../src/sim/children/child-network.js';
import { ProcessTree } from '../../../src/sim/children/process-tree.js';
import { cluster } from '../../api/support/cluster.js';

test('a child that is crashed is killed before its connections close, so it cannot act on that', async () => {
  const kafka = await cluster();
  const child = kafka.spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  await kafka.clock.advance('1s');
  const [signal, close] = [vi.spyOn(ProcessTree.prototype, 'signal'), vi.spyOn(ChildNetwork.prototype, 'close')];
  onTestFinished(() => vi.restoreAllMocks());
  await child.crash();
  expect(signal).toHaveBeenNthCalledWith(1, 'SIGKILL');
  expect(signal).toHaveBeenCalledBefore(close);
});

test('what a child printed is quoted without its colours', async () => {
  const kafka = await cluster();
  const child = kafka.spawn(process.execPath, ['-e', "console.error('\\x1b[31mno\\x1b[39m key'); process.exit(1)"]);
  await expect(child.result()).rejects.toThrow('code 1.\nno key');
});
