#include "preload.h"

#include <signal.h>
#include <time.h>

#define MS 1000000LL
#define SECOND 1000000000LL
// Java has SIGRTMAX - 2. src/sim/children/time-file.ts sends this one.
#define WAKE_SIGNAL 61

#pragma GCC visibility push(hidden)

// False for a program that keeps real time. Every replacement then calls libc's function as it is.
bool follows_clock(void);
int64_t now_ns(void);
// For what cannot be made to skip, such as a timer that the kernel runs.
void ask_for_real_time(void);

// A timed wait. Between these two the thread waits with no timeout, and the harness signals it once it is due.
struct wait {
  int64_t deadline;
  bool is_due;
  // For a function that takes a moment in time: far ahead, until the signal's handler sets it back.
  struct timespec limit;
  sigset_t mask;
  struct wait *outer;
  volatile sig_atomic_t was_signalled;
};
void begin_wait(struct wait *wait, int64_t deadline);
void end_wait(struct wait *wait);

#pragma GCC visibility pop

// At most a century from now, so that "for ever" does not overflow.
static inline int64_t to_ns(const struct timespec *time, int64_t most_seconds) {
  return time->tv_sec > most_seconds ? most_seconds * SECOND : time->tv_sec * SECOND + time->tv_nsec;
}
static inline int64_t at(const struct timespec *time) { return to_ns(time, 9000000000LL); }
static inline int64_t after(const struct timespec *span) { return now_ns() + to_ns(span, 3000000000LL); }
static inline struct timespec to_timespec(int64_t ns) { return (struct timespec){ns / SECOND, ns % SECOND}; }

// The others count a thread's or a process's CPU time.
static inline bool is_wall_clock(clockid_t clock) {
  return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}
