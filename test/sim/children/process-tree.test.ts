import type { ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { PassThrough } from 'node:stream';
import { describe, expect, test, vi } from 'vitest';
import { UnsupportedOnTargetError } from '../../../src/base/errors.js';
import { type Launcher, ProcessTree } from '../../../src/sim/children/process-tree.js';

function startOn(platform: NodeJS.Platform) {
  const child = Object.assign(new EventEmitter(), { pid: 42, stdout: new PassThrough(), stderr: new PassThrough() });
  const launcher = {
    platform,
    spawn: vi.fn<Launcher['spawn']>(() => child as unknown as ChildProcess),
    run: vi.fn<Launcher['run']>(),
    kill: vi.fn<Launcher['kill']>(),
  };
  return { child, launcher, tree: new ProcessTree('npm', ['start'], { cwd: 'app' }, launcher) };
}

describe('on Linux', () => {
  test('a signal goes to the process group that the child leads', () => {
    const { tree, launcher } = startOn('linux');
    tree.signal('SIGSTOP');
    expect(launcher.spawn).toHaveBeenCalledWith('npm', ['start'], expect.objectContaining({ detached: true }));
    expect(launcher.kill.mock.calls).toEqual([[-42, 'SIGSTOP']]);
  });

  test('what a child leaves running is killed, and it is no error if there is nothing', () => {
    const { child, launcher } = startOn('linux');
    launcher.kill.mockImplementation(() => {
      throw Object.assign(new Error('kill ESRCH'), { code: 'ESRCH' });
    });
    child.emit('exit');
    expect(launcher.kill.mock.calls).toEqual([[-42, 'SIGKILL']]);
  });
});

describe('on Windows', () => {
  test('taskkill ends the whole tree', () => {
    const { tree, launcher } = startOn('win32');
    tree.signal('SIGKILL');
    expect(launcher.spawn).toHaveBeenCalledWith('npm', ['start'], expect.objectContaining({ detached: false }));
    expect(launcher.run.mock.calls).toEqual([['taskkill', ['/pid', '42', '/T', '/F']]]);
    expect(launcher.kill).not.toHaveBeenCalled();
  });

  test.for([
    ['SIGTERM', "leave 'stop' out"],
    ['SIGSTOP', "leave 'pause' out"],
  ] as const)('%s is refused, and kills nothing', ([signal, advice]) => {
    const { tree, launcher } = startOn('win32');
    expect(() => tree.signal(signal)).toThrow(UnsupportedOnTargetError);
    expect(() => tree.signal(signal)).toThrow(advice);
    expect([...launcher.run.mock.calls, ...launcher.kill.mock.calls]).toEqual([]);
  });

  test('the id of a child that has exited is not used again, and its pipes close', async () => {
    const { tree, child, launcher } = startOn('win32');
    child.emit('exit');
    tree.signal('SIGKILL');
    await once(child.stderr, 'close');
    expect(launcher.run).not.toHaveBeenCalled();
  });
});
