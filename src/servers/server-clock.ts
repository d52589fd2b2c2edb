import { execFile } from 'node:child_process';
import { chmodSync, closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Has `gettimeofday` give the time in a file, unless that is 0. For Redis it then stands still. For PostgreSQL, whose
 * timeouts and sleeps watch it, it is read as each request arrives and runs on from there. Requests within one
 * millisecond are a microsecond apart, so that rows still sort by their stamps.
 */
const SOURCE = `
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>

static volatile int64_t *file; /* the time in microseconds, and how many requests have seen it */
static pthread_t main_thread;
static int has_request;
static int64_t request_time, request_real_time;

__attribute__((constructor)) static void open_file(void) {
  const char *path = getenv("KAFKA_DOUBLE_CLOCK");
  void *mapped = mmap(0, 16, PROT_READ | PROT_WRITE, MAP_SHARED, path ? open(path, O_RDWR | O_CLOEXEC) : -1, 0);
  if (mapped != MAP_FAILED) file = mapped;
  main_thread = pthread_self();
}

static int64_t cluster_time(int64_t real) {
  /* Other threads, such as jemalloc's, wait for real deadlines, and would spin on one in the past. */
  if (!file || !file[0] || !pthread_equal(pthread_self(), main_thread)) return real;
  if (STANDS_STILL) return file[0];
  if (has_request) {
    int64_t earlier = __sync_fetch_and_add(&file[1], 1);
    request_time = file[0] + (earlier < 999 ? earlier : 999);
    request_real_time = real;
    has_request = 0;
  }
  if (!request_time) return real;
  return request_time + (real - request_real_time < 10000 ? 0 : real - request_real_time);
}

int own_gettimeofday(struct timeval *value, void *zone) __asm__("gettimeofday");
int own_gettimeofday(struct timeval *value, void *zone) {
  struct timespec real;
  clock_gettime(CLOCK_REALTIME, &real);
  int64_t time = cluster_time(real.tv_sec * 1000000LL + real.tv_nsec / 1000);
  if (value) *value = (struct timeval){time / 1000000, time % 1000000};
  return 0;
}

ssize_t own_recv(int socket, void *buffer, size_t size, int flags) __asm__("recv");
ssize_t own_recv(int socket, void *buffer, size_t size, int flags) {
  ssize_t count = recvfrom(socket, buffer, size, flags, 0, 0);
  if (count > 0) has_request = 1;
  return count;
}
`;

/** The clock of a server that was started with a small library preloaded. */
export class ServerClock {
  private readonly content = Buffer.alloc(16);
  private timeMs = 0;
  private descriptor: number | undefined;

  private constructor(
    /** For the server. */
    readonly env: { readonly LD_PRELOAD: string; readonly KAFKA_DOUBLE_CLOCK: string },
  ) {
    writeFileSync(env.KAFKA_DOUBLE_CLOCK, this.content);
    // The server may run as another user. The directory keeps all others out.
    chmodSync(env.KAFKA_DOUBLE_CLOCK, 0o666);
    this.descriptor = openSync(env.KAFKA_DOUBLE_CLOCK, 'r+');
  }

  /** Nothing where the library cannot be built: on other systems than Linux, and without a compiler. */
  static async build(directory: string, standsStill: boolean): Promise<ServerClock | undefined> {
    if (process.platform !== 'linux') return undefined;
    const [source, library] = [join(directory, 'clock.c'), join(directory, 'clock.so')];
    writeFileSync(source, SOURCE);
    const flags = ['-shared', '-fPIC', `-DSTANDS_STILL=${Number(standsStill)}`, '-o', library, source];
    const error = await new Promise((resolve) => execFile('cc', flags, resolve));
    if (error) return undefined;
    chmodSync(library, 0o755);
    return new ServerClock({ LD_PRELOAD: library, KAFKA_DOUBLE_CLOCK: join(directory, 'clock') });
  }

  /** 0 stands for real time. */
  set(timeMs: number): void {
    if (timeMs === this.timeMs || this.descriptor === undefined) return;
    this.timeMs = timeMs;
    this.content.writeBigInt64LE(BigInt(Math.floor(timeMs)) * 1000n);
    writeSync(this.descriptor, this.content, 0, this.content.length, 0);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
