// Every function of libc's that waits with a timeout, with that timeout on the cluster's clock.
#include "clock.h"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <threads.h>

static const struct timespec AT_ONCE;

// For a call that a signal interrupts. It waits for ever, or not at all if `wait.is_due`. Gives whether it timed out.
#define TIMES_OUT(result, deadline, call)                                      \
  ({                                                                           \
    struct wait wait;                                                          \
    int64_t until = deadline;                                                  \
    do {                                                                       \
      begin_wait(&wait, until);                                                \
      result = call;                                                           \
      end_wait(&wait);                                                         \
    } while (result < 0 && errno == EINTR && wait.was_signalled && !wait.is_due); \
    result < 0 && errno == EINTR && wait.is_due;                               \
  })

static const sigset_t *letting_wake(const sigset_t *mask, sigset_t *copy) {
  if (!mask) return NULL;
  *copy = *mask;
  sigdelset(copy, WAKE_SIGNAL);
  return copy;
}

static bool is_timed(const struct timespec *span) { return span && (span->tv_sec || span->tv_nsec) && follows_clock(); }

REPLACE(int, ppoll, struct pollfd *files, nfds_t count, const struct timespec *span, const sigset_t *mask) {
  REAL(ppoll);
  if (!is_timed(span)) return real(files, count, span, mask);
  sigset_t copy;
  int ready;
  mask = letting_wake(mask, &copy);
  return TIMES_OUT(ready, after(span), real(files, count, wait.is_due ? &AT_ONCE : NULL, mask)) ? 0 : ready;
}

REPLACE(int, poll, struct pollfd *files, nfds_t count, int ms) {
  struct timespec span = to_timespec(ms * MS);
  return own_ppoll(files, count, ms < 0 ? NULL : &span, NULL);
}

REPLACE(int, __poll_chk, struct pollfd *files, nfds_t count, int ms, size_t size) { return own_poll(files, count, ms); }

REPLACE(int, __ppoll_chk, struct pollfd *files, nfds_t count, const struct timespec *span, const sigset_t *mask, size_t size) {
  return own_ppoll(files, count, span, mask);
}

REPLACE(int, epoll_pwait, int epoll, struct epoll_event *events, int count, int ms, const sigset_t *mask) {
  REAL(epoll_pwait);
  if (ms <= 0 || !follows_clock()) return real(epoll, events, count, ms, mask);
  sigset_t copy;
  int ready;
  mask = letting_wake(mask, &copy);
  return TIMES_OUT(ready, now_ns() + ms * MS, real(epoll, events, count, wait.is_due ? 0 : -1, mask)) ? 0 : ready;
}

REPLACE(int, epoll_wait, int epoll, struct epoll_event *events, int count, int ms) {
  return own_epoll_pwait(epoll, events, count, ms, NULL);
}

REPLACE(int, epoll_pwait2, int epoll, struct epoll_event *events, int count, const struct timespec *span, const sigset_t *mask) {
  return own_epoll_pwait(epoll, events, count, span ? (to_ns(span, 2000000) + MS - 1) / MS : -1, mask);
}

REPLACE(int, pselect, int count, fd_set *reads, fd_set *writes, fd_set *errors, const struct timespec *span, const sigset_t *mask) {
  REAL(pselect);
  if (!is_timed(span)) return real(count, reads, writes, errors, span, mask);
  sigset_t copy;
  int ready;
  mask = letting_wake(mask, &copy);
  bool has_timed_out = TIMES_OUT(ready, after(span), real(count, reads, writes, errors, wait.is_due ? &AT_ONCE : NULL, mask));
  // An interrupted call has left the sets as they were.
  return has_timed_out ? real(count, reads, writes, errors, &AT_ONCE, NULL) : ready;
}

REPLACE(int, select, int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout) {
  REAL(select);
  if (!timeout || !follows_clock()) return real(count, reads, writes, errors, timeout);
  struct timespec span = {timeout->tv_sec, timeout->tv_usec * 1000};
  int64_t deadline = after(&span);
  int ready = own_pselect(count, reads, writes, errors, &span, NULL);
  int64_t left = deadline - now_ns();
  *timeout = left > 0 ? (struct timeval){left / SECOND, left % SECOND / 1000} : (struct timeval){0};
  return ready;
}

REPLACE(int, sigtimedwait, const sigset_t *signals, siginfo_t *info, const struct timespec *span) {
  REAL(sigtimedwait);
  if (!is_timed(span)) return real(signals, info, span);
  sigset_t copy;
  int signal;
  signals = letting_wake(signals, &copy);
  if (TIMES_OUT(signal, after(span), real(signals, info, wait.is_due ? &AT_ONCE : NULL))) errno = EAGAIN;
  return signal;
}

REPLACE(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *time, struct timespec *rest) {
  REAL(clock_nanosleep);
  if (!is_wall_clock(clock) || !follows_clock()) return real(clock, flags, time, rest);
  int64_t deadline = flags & TIMER_ABSTIME ? at(time) : after(time);
  int ready, error = errno;
  bool has_timed_out = TIMES_OUT(ready, deadline, own_ppoll(NULL, 0, wait.is_due ? &AT_ONCE : NULL, NULL));
  errno = error;
  int64_t left = has_timed_out || ready == 0 ? 0 : deadline - now_ns();
  if (left > 0 && rest && !(flags & TIMER_ABSTIME)) *rest = to_timespec(left);
  return left > 0 ? EINTR : 0;
}

REPLACE(int, nanosleep, const struct timespec *span, struct timespec *rest) {
  int error = own_clock_nanosleep(CLOCK_REALTIME, 0, span, rest);
  return error ? errno = error, -1 : 0;
}

REPLACE(int, thrd_sleep, const struct timespec *span, struct timespec *rest) { return own_nanosleep(span, rest); }

REPLACE(int, usleep, unsigned microseconds) {
  struct timespec span = to_timespec(microseconds * 1000LL);
  return own_nanosleep(&span, NULL);
}

REPLACE(unsigned, sleep, unsigned seconds) {
  struct timespec span = {seconds};
  return own_nanosleep(&span, &span) ? span.tv_sec : 0;
}

// These go on waiting after a signal, and read their limit again as they do. `time` is the last parameter of each.
#define UNTIL(name, parameters, ...)                             \
  REPLACE(int, name, parameters, const struct timespec *time) {  \
    REAL(name);                                                  \
    if (!time || !follows_clock()) return real(__VA_ARGS__, time); \
    struct wait wait;                                            \
    begin_wait(&wait, at(time));                                 \
    int result = real(__VA_ARGS__, &wait.limit);                 \
    end_wait(&wait);                                             \
    return result;                                               \
  }
#define LIST(...) __VA_ARGS__

UNTIL(pthread_cond_timedwait, LIST(void *condition, void *mutex), condition, mutex)
UNTIL(pthread_cond_clockwait, LIST(void *condition, void *mutex, clockid_t clock), condition, mutex, clock)
UNTIL(cnd_timedwait, LIST(void *condition, void *mutex), condition, mutex)
UNTIL(mtx_timedlock, void *mutex, mutex)
UNTIL(pthread_mutex_timedlock, void *mutex, mutex)
UNTIL(pthread_mutex_clocklock, LIST(void *mutex, clockid_t clock), mutex, clock)
UNTIL(pthread_rwlock_timedrdlock, void *lock, lock)
UNTIL(pthread_rwlock_timedwrlock, void *lock, lock)
UNTIL(pthread_rwlock_clockrdlock, LIST(void *lock, clockid_t clock), lock, clock)
UNTIL(pthread_rwlock_clockwrlock, LIST(void *lock, clockid_t clock), lock, clock)
UNTIL(pthread_timedjoin_np, LIST(pthread_t thread, void **value), thread, value)
UNTIL(pthread_clockjoin_np, LIST(pthread_t thread, void **value, clockid_t clock), thread, value, clock)

REPLACE(int, sem_timedwait, sem_t *semaphore, const struct timespec *time) {
  REAL(sem_timedwait);
  if (!follows_clock()) return real(semaphore, time);
  int result;
  if (TIMES_OUT(result, at(time), real(semaphore, &wait.limit))) errno = ETIMEDOUT;
  return result;
}

REPLACE(int, sem_clockwait, sem_t *semaphore, clockid_t clock, const struct timespec *time) {
  REAL(sem_clockwait);
  return follows_clock() ? own_sem_timedwait(semaphore, time) : real(semaphore, clock, time);
}

// Rust and C++ wait on a futex through this.
REPLACE(long, syscall, long number, ...) {
  REAL(syscall);
  long word[6], result;
  va_list list;
  va_start(list, number);
  for (int i = 0; i < 6; i++) word[i] = va_arg(list, long);
  va_end(list);
  int command = word[1] & FUTEX_CMD_MASK;
  const struct timespec *time = (void *)word[3];
  bool is_wait = number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
  if (!is_wait || !time || !follows_clock()) return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
  int64_t deadline = command == FUTEX_WAIT ? after(time) : at(time);
  if (TIMES_OUT(result, deadline, real(number, word[0], word[1], word[2], &wait.limit, word[4], word[5]))) errno = ETIMEDOUT;
  return result;
}

// The kernel runs the timers below, so a program that sets one lives in real time from then on.
static struct itimerspec from_now(const struct itimerspec *timer, int flags) {
  struct itimerspec relative = *timer;
  if (!timer->it_value.tv_sec && !timer->it_value.tv_nsec) return relative;
  ask_for_real_time();
  int64_t left = at(&timer->it_value) - now_ns();
  if (flags & TIMER_ABSTIME) relative.it_value = to_timespec(left > 0 ? left : 1);
  return relative;
}

REPLACE(int, timerfd_settime, int file, int flags, const struct itimerspec *timer, struct itimerspec *old) {
  REAL(timerfd_settime);
  if (!follows_clock()) return real(file, flags, timer, old);
  struct itimerspec relative = from_now(timer, flags);
  return real(file, 0, &relative, old);
}

REPLACE(int, setitimer, int kind, const struct itimerval *timer, struct itimerval *old) {
  REAL(setitimer);
  if (kind == ITIMER_REAL && timer && timerisset(&timer->it_value) && follows_clock()) ask_for_real_time();
  return real(kind, timer, old);
}

REPLACE(unsigned, alarm, unsigned seconds) {
  REAL(alarm);
  if (seconds && follows_clock()) ask_for_real_time();
  return real(seconds);
}
