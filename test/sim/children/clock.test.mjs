import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { preloadLibrary } from '../../../src/sim/children/library.js';
import { wakeTime } from '../../../src/sim/children/slack.js';
import { cluster } from '../../api/support/cluster.js';
import { LATE_WRITER } from './support.mjs';
import '../../../matchers/runners/vitest.mjs';
import { project } from '../loader/support.mjs';

const NOW = Date.UTC(2031, 0, 1);
const HOUR = 3_600_000;
const LONG = { timeout: '1d' };
const node = (kafka, program, options) => kafka.spawn(process.execPath, ['-e', program], options);
const python = (kafka, program) => kafka.spawn('python3', ['-c', program]);

function compile(source, ...flags) {
  const directory = project({ 'main.c': source });
  execFileSync('cc', ['main.c', '-o', 'main', '-pthread', ...flags], { cwd: directory });
  return join(directory, 'main');
}

describe.runIf(process.platform === 'linux')('a child with the library', () => {
  test('has it built on first use', async () => {
    expect(existsSync(await preloadLibrary())).toBe(true);
  });

  test("reads the cluster's time, and sleeps an hour of it", async () => {
    const kafka = await cluster({ now: NOW });
    const child = node(kafka, `const at = Date.now(); setTimeout(() => console.log(at, Date.now() - at), ${HOUR})`);
    const [at, slept] = (await child.result(LONG)).split(' ').map(Number);
    expect(at - NOW).toSatisfy((ms) => ms >= 0 && ms < 60_000);
    expect(slept - HOUR).toSatisfy((ms) => ms >= 0 && ms < 60_000);
  });

  test('times out in each way that libc has, in a thread that blocks all signals', async () => {
    const kafka = await cluster();
    const program = compile(`
      #define _GNU_SOURCE
      #include <errno.h>
      #include <linux/futex.h>
      #include <poll.h>
      #include <pthread.h>
      #include <semaphore.h>
      #include <signal.h>
      #include <stdio.h>
      #include <sys/epoll.h>
      #include <sys/syscall.h>
      #include <threads.h>
      #include <unistd.h>
      struct timespec hour = {3600}, at;
      #define TRY(call, expected) { clock_gettime(CLOCK_REALTIME, &at); time_t from = at.tv_sec; at.tv_sec += 3600; \\
        errno = 0; int result = call; printf("%s\\n", (expected) && (time(0) - from) / 600 == 6 ? "ok" : #call); }
      void *run(void *unused) {
        sigset_t all; sigfillset(&all); pthread_sigmask(SIG_BLOCK, &all, 0);
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
        mtx_t mtx; cnd_t cnd; sem_t semaphore; struct epoll_event event; int word = 0, ends[2]; fd_set reads;
        mtx_init(&mtx, mtx_plain); cnd_init(&cnd); sem_init(&semaphore, 0, 0); pipe(ends);
        pthread_mutex_lock(&mutex); mtx_lock(&mtx); FD_ZERO(&reads); FD_SET(ends[0], &reads);
        struct timeval timeout = {3600};
        TRY(sleep(3600), !result)
        TRY(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &at, 0), !result)
        TRY(poll(0, 0, 3600000), !result)
        TRY(select(ends[0] + 1, &reads, 0, 0, &timeout), !result && !FD_ISSET(ends[0], &reads))
        TRY(epoll_pwait(epoll_create1(0), &event, 1, 3600000, &all), !result)
        TRY(pthread_cond_timedwait(&condition, &mutex, &at), result == ETIMEDOUT)
        TRY(cnd_timedwait(&cnd, &mtx, &at), result == thrd_timedout)
        TRY(pthread_mutex_timedlock(&mutex, &at), result == ETIMEDOUT)
        TRY(sem_timedwait(&semaphore, &at), errno == ETIMEDOUT)
        TRY(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &hour), errno == ETIMEDOUT)
        TRY(sigtimedwait(&all, 0, &hour), errno == EAGAIN)
        return 0;
      }
      int main() { pthread_t thread; pthread_create(&thread, 0, run, 0); pthread_join(thread, 0); }`);
    expect(await kafka.spawn(program).result(LONG)).toBe('ok\n'.repeat(11));
  });

  test('may have an allocator of its own, which makes system calls and reads the clock as it starts', async () => {
    const program = compile(`
      #include <stdio.h>
      #include <stdlib.h>
      #include <sys/syscall.h>
      #include <time.h>
      #include <unistd.h>
      extern void *__libc_malloc(size_t);
      void *malloc(size_t size) {
        static volatile enum { NEW, STARTING, READY } state;
        if (state == STARTING) _exit(3);
        if (state == NEW) {
          state = STARTING;
          syscall(SYS_getpid);
          clock_gettime(CLOCK_THREAD_CPUTIME_ID, &(struct timespec){0});
          state = READY;
        }
        return __libc_malloc(size);
      }
      int main(void) { printf("%d", sleep(3600)); }`);
    expect(await (await cluster()).spawn(program, []).result(LONG)).toBe('0');
  });

  test('takes along the processes that it starts', async () => {
    const kafka = await cluster();
    const child = kafka.spawn('sh', ['-c', '(sleep 7200; echo late) & sleep 3600; echo early; wait']);
    expect(await child.result(LONG)).toBe('early\nlate\n');
  });

  test('is not outrun while any of its threads computes', async () => {
    const program = `
import hashlib, threading
thread = threading.Thread(target=lambda: hashlib.pbkdf2_hmac('sha256', b'a', b'b', 300_000))
thread.start()
thread.join(120)
print('timed out' if thread.is_alive() else 'done')`;
    expect(await python(await cluster(), program).result()).toBe('done\n');
  });

  test('is not outrun as one process ends and wakes its parent', async () => {
    const script = 'for i in $(seq 300); do echo $(/bin/true); done >/dev/null; echo done';
    expect(await (await cluster()).spawn('bash', ['-c', script]).result()).toBe('done\n');
  });

  test('gets through a loop that watches the clock', async () => {
    const child = node(await cluster(), 'for (const end = Date.now() + 120_000; Date.now() < end; );');
    expect(await child.exited()).toBe(0);
  });

  test('has time pass while the test awaits it in a way of its own', async () => {
    const kafka = await cluster();
    const file = join(project({}), 'done');
    node(kafka, `setTimeout(() => require('fs').writeFileSync(${JSON.stringify(file)}, ''), 200)`);
    await expect.poll(() => existsSync(file), { timeout: 60_000 }).toBe(true);
  });

  test('does nothing while it is paused, and catches up afterwards', async () => {
    const kafka = await cluster();
    const child = node(kafka, `const at = Date.now(); setTimeout(() => console.log(Date.now() - at), ${HOUR})`);
    await kafka.clock.advance('10m');
    await child.pause();
    await kafka.clock.advance('2h');
    await child.resume();
    expect(Number(await child.result())).toBeGreaterThan(2 * HOUR);
  });

  test('is not outrun while it waits for a static program', async () => {
    const kafka = await cluster();
    const helper = compile('#include <unistd.h>\nint main() { usleep(300000); }', '-static');
    const program = `import subprocess; print(subprocess.run([${JSON.stringify(helper)}], timeout=120).returncode)`;
    expect(await python(kafka, program).result()).toBe('0\n');
  });

  test("goes over to real time with a timer of the kernel's, and its other timers still fire", async () => {
    const kafka = await cluster();
    const program = `
import signal, time
signal.signal(signal.SIGALRM, lambda *_: print('alarm'))
signal.setitimer(signal.ITIMER_REAL, 0.1)
signal.pause()
time.sleep(0.05)
print('slept')`;
    expect(await python(kafka, program).result()).toBe('alarm\nslept\n');
  });

  test("is not outrun while it waits at a server's Unix socket", async () => {
    const path = join(project({}), 'socket');
    const server = createServer((socket) => setTimeout(() => socket.end('late'), 200)).listen(path);
    onTestFinished(() => void server.close());
    const program = `
import socket
line = socket.socket(socket.AF_UNIX)
line.settimeout(120)
line.connect(${JSON.stringify(path)})
print(line.recv(4).decode())`;
    expect(await python(await cluster(), program).result()).toBe('late\n');
  });

  test("has a matcher wait for Node's long timer behind its short ones", async () => {
    const kafka = await cluster({ topics: { invoices: {} } });
    node(kafka, LATE_WRITER);
    await expect(expect(kafka.topic('invoices')).toHaveRecords([])).rejects.toThrow('not after the system had run on');
  });

  test("has its token judged by the cluster's time", async () => {
    const kafka = await cluster({ now: NOW, security: { mechanisms: ['OAUTHBEARER'] } });
    const program = `
      const encode = (json) => Buffer.from(JSON.stringify(json)).toString('base64url') + '.';
      const iat = Math.floor(Date.now() / 1000);
      const value = encode({ alg: 'none' }) + encode({ sub: 'ann', iat, exp: iat + 600 });
      const sasl = { mechanism: 'oauthbearer', oauthBearerProvider: async () => ({ value }) };
      new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS], sasl }).admin().connect().then(() => process.exit())`;
    expect(await node(kafka, program).exited()).toBe(0);
  });

  test('leaves no descriptor behind', async () => {
    const kafka = await cluster();
    const start = async () => {
      const child = node(kafka, 'setInterval(() => {}, 1000)');
      await kafka.clock.advance('5s');
      await child.crash();
    };
    const count = () => readdirSync('/proc/self/fd').length;
    await start();
    const before = count();
    for (let round = 0; round < 3; round++) await start();
    await expect.poll(count).toBeLessThanOrEqual(before);
  });
});

test('with the clock off, a child reads the real time', async () => {
  const kafka = await cluster({ now: NOW });
  const child = node(kafka, 'console.log(Date.now())', { env: { KAFKA_DOUBLE_CHILD_CLOCK: 'off' } });
  expect(Math.abs(Number(await child.result()) - Date.now())).toBeLessThan(HOUR);
});

test.for([
  ['just after a change', { since: 50, dueAt: 53 }, false, 53],
  ['that is short, at rest', { since: 10_001, dueAt: 10_002 }, false, 10_125],
  ['that is short, after minutes of rest', { since: 300_001, dueAt: 300_002 }, false, 302_000],
  ['that is short, with records in hand', { since: 60_001, dueAt: 60_002 }, true, 60_025],
  ['that is long', { since: 60_001, dueAt: 70_001 }, true, 70_500],
])("a child's timer %s", ([, wait, hasWork, expected]) => {
  expect(wakeTime(wait, 0, hasWork)).toBe(expected);
});
