import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ServerClock } from '../../src/servers/server-clock.js';
import { temporaryDirectory } from '../targets/real/support/temporary-directory.js';

const TELLS_TIME = `
#include <pthread.h>
#include <stdio.h>
#include <sys/time.h>
static void *tell(void *unused) {
  struct timeval now;
  gettimeofday(&now, 0);
  printf("%ld ", (long)now.tv_sec);
  return 0;
}
int main(void) {
  pthread_t helper;
  tell(0);
  pthread_create(&helper, 0, tell, 0);
  return pthread_join(helper, 0);
}`;

test.runIf(process.platform === 'linux')("a server's helper threads keep real time, in which they wait", async () => {
  const directory = temporaryDirectory();
  const program = join(directory, 'server');
  execFileSync('cc', ['-pthread', '-x', 'c', '-o', program, '-'], { input: TELLS_TIME });
  const clock = await ServerClock.build(directory, true);
  onTestFinished(() => clock.close());
  clock.set(5000);
  const realSeconds = Math.floor(Date.now() / 1000);
  const [main, helper] = String(execFileSync(program, { env: clock.env }))
    .split(' ')
    .map(Number);
  expect(main).toBe(5);
  expect(helper).toBeGreaterThanOrEqual(realSeconds);
});
