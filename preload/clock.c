// Every clock reads the cluster's time, from a file that the harness and all of a child's processes share.
#include "clock.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define SLOTS 4000
// So many readings of a clock that stands still are a loop that watches it.
#define LOOP_READINGS 2000
#define LONGEST_LOOP_STEP_MS 100

struct slot {
  int64_t thread;
  // 0 while the thread is in no timed wait.
  int64_t due_ms;
  int64_t since_ms;
};

// src/sim/children/time-file.ts has the same layout.
static volatile struct {
  // Twice, since the harness's write may be seen halfway.
  int64_t now_ms[2];
  // The latest time that any thread has read. It is less than a millisecond ahead of the cluster's.
  int64_t latest_ns;
  // Grows as threads begin and end their waits.
  int64_t activity;
  int64_t wants_real_time;
  int64_t slots_in_use;
  struct slot slots[SLOTS];
} *shared;

static __thread __attribute__((tls_model("initial-exec"))) struct {
  volatile struct slot *slot;
  struct wait *volatile wait;
  struct { int64_t at_ms, readings, gained_ms; } loop;
} self;

static int64_t cluster_ms(void) {
  for (;;) {
    int64_t time = shared->now_ms[0];
    if (time == shared->now_ms[1]) return time;
  }
}

static void on_wake_signal(int signal, siginfo_t *info, void *context) {
  int error = errno;
  int64_t now = cluster_ms();
  struct wait *wait = self.wait;
  if (wait) wait->was_signalled = true;
  if (wait && wait->deadline / MS <= now) wait->limit.tv_sec = 0;
  // The harness can only signal a process, so whichever thread hears it passes it on.
  for (int i = 0; info->si_code != SI_TKILL && i < shared->slots_in_use; i++) {
    volatile struct slot *slot = &shared->slots[i];
    int64_t due = slot->due_ms;
    if (slot != self.slot && due && due <= now) syscall(SYS_tgkill, getpid(), slot->thread, WAKE_SIGNAL);
  }
  errno = error;
}

static void forget_slot(void) { self.slot = NULL; }

// The constructors of other libraries may read the clock before this library's has run.
bool follows_clock(void) {
  static volatile bool has_begun;
  if (has_begun) return shared != NULL;
  has_begun = true;
  const char *path = getenv("KAFKA_DOUBLE_TIME_FILE");
  int file = path && !is_go_program() ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return false;
  // An allocator that replaces mmap may be the caller.
  void *mapped = (void *)syscall(SYS_mmap, NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0L);
  close(file);
  if (mapped == MAP_FAILED) return false;
  shared = mapped;
  struct sigaction action = {.sa_sigaction = on_wake_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  sigaction(WAKE_SIGNAL, &action, NULL);
  return true;
}

__attribute__((constructor)) static void begin(void) {
  if (follows_clock()) pthread_atfork(NULL, NULL, forget_slot);
}

void ask_for_real_time(void) { shared->wants_real_time = true; }

static int64_t reach(int64_t time) {
  for (;;) {
    int64_t latest = shared->latest_ns;
    if (latest >= time) return latest;
    if (__sync_bool_compare_and_swap(&shared->latest_ns, latest, time)) return time;
  }
}

// A thread that computes until the clock has moved would never let it move. It sleeps instead, for longer each time.
static void follow_loop(int64_t now) {
  if (self.loop.at_ms != now) self.loop = (__typeof__(self.loop)){.at_ms = now};
  if (++self.loop.readings < LOOP_READINGS || self.wait) return;
  int64_t step = 1 + self.loop.gained_ms / 16;
  if (step > LONGEST_LOOP_STEP_MS) step = LONGEST_LOOP_STEP_MS;
  int error = errno;
  self.loop.readings = 0;
  struct timespec span = to_timespec(step * MS);
  nanosleep(&span, NULL);
  self.loop.gained_ms += step;
  self.loop.at_ms = cluster_ms();
  errno = error;
}

// Each reading is a microsecond later than the last, as far as the cluster's millisecond has room.
int64_t now_ns(void) {
  int64_t now = cluster_ms();
  int64_t next = shared->latest_ns + 1000;
  if (next < (now + 1) * MS) return reach(next > now * MS ? next : now * MS);
  follow_loop(now);
  return reach(cluster_ms() * MS);
}

static volatile struct slot *claim_slot(void) {
  int64_t thread = syscall(SYS_gettid);
  for (int i = 0; i < SLOTS; i++) {
    int64_t holder = shared->slots[i].thread;
    bool is_free = !holder || holder == thread || (kill(holder, 0) && errno == ESRCH);
    if (!is_free || !__sync_bool_compare_and_swap(&shared->slots[i].thread, holder, thread)) continue;
    for (int64_t count; (count = shared->slots_in_use) <= i;)
      __sync_bool_compare_and_swap(&shared->slots_in_use, count, i + 1);
    return &shared->slots[i];
  }
  static const char refusal[] = "kafka-double: too many threads. Set KAFKA_DOUBLE_CHILD_CLOCK=off.\n";
  (void)!write(STDERR_FILENO, refusal, sizeof refusal - 1);
  abort();
}

static void publish(const struct wait *wait) {
  self.slot->since_ms = cluster_ms();
  self.slot->due_ms = wait ? wait->deadline / MS : 0;
  __sync_fetch_and_add(&shared->activity, 1);
}

void begin_wait(struct wait *wait, int64_t deadline) {
  int error = errno;
  bool is_due = deadline <= now_ns();
  *wait = (struct wait){deadline, is_due, .limit.tv_sec = is_due ? 0 : 1LL << 40, .outer = self.wait};
  if (is_due) return;
  if (!self.slot) self.slot = claim_slot();
  self.wait = wait;
  publish(wait);
  // Libraries block all signals in their threads.
  sigset_t wake;
  sigemptyset(&wake);
  sigaddset(&wake, WAKE_SIGNAL);
  pthread_sigmask(SIG_UNBLOCK, &wake, &wait->mask);
  errno = error;
}

void end_wait(struct wait *wait) {
  if (wait->is_due) return;
  // A signal that comes late must not interrupt what the thread does next.
  sigaddset(&wait->mask, WAKE_SIGNAL);
  pthread_sigmask(SIG_SETMASK, &wait->mask, NULL);
  self.wait = wait->outer;
  publish(wait->outer);
  wait->is_due = wait->deadline / MS <= cluster_ms() && wait->was_signalled;
  if (wait->is_due) reach(wait->deadline);
}

REPLACE(int, clock_gettime, clockid_t clock, struct timespec *time) {
  if (is_wall_clock(clock) && follows_clock()) return *time = to_timespec(now_ns()), 0;
  // dlsym may allocate, and an allocator may read the clock.
  static __typeof__(own_clock_gettime) *volatile real;
  static volatile bool is_finding;
  if (!real && !__sync_lock_test_and_set(&is_finding, true)) real = find_real("clock_gettime");
  return real ? real(clock, time) : syscall(SYS_clock_gettime, clock, time);
}

REPLACE(int, gettimeofday, struct timeval *time, struct timezone *zone) {
  struct timespec now;
  own_clock_gettime(CLOCK_REALTIME, &now);
  if (time) *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  if (zone) *zone = (struct timezone){0};
  return 0;
}

REPLACE(time_t, time, time_t *result) {
  struct timespec now;
  own_clock_gettime(CLOCK_REALTIME, &now);
  return result ? *result = now.tv_sec : now.tv_sec;
}

REPLACE(int, timespec_get, struct timespec *time, int base) {
  return base == TIME_UTC && !own_clock_gettime(CLOCK_REALTIME, time) ? base : 0;
}
