// The library that children get through LD_PRELOAD. It is built on first use, by src/sim/children/library.ts.
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef __LP64__
#error "Only 64-bit programs are supported"
#endif

// Defines a function in place of libc's. The label keeps it apart from the declaration in libc's headers.
#define REPLACE(type, name, ...)                \
  type own_##name(__VA_ARGS__) __asm__(#name);  \
  type own_##name(__VA_ARGS__)

// Inside a replacement: `real` is libc's function.
#define REAL(name)                    \
  static __typeof__(own_##name) *real; \
  if (!real) real = find_real(#name)

static inline void *find_real(const char *name) {
#ifdef __GLIBC__
  // Before 2.36 dlsym gives the oldest version, which for condition variables has another layout.
  // Only for those, since a search that fails allocates, and the caller may be an allocator that is starting.
  void *function = strcmp(name, "pthread_cond_timedwait") ? NULL : dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (function) return function;
#endif
  return dlsym(RTLD_NEXT, name);
}

// Go reads the clock and dials without libc, even where it is linked to it, so the library must leave it alone.
__attribute__((visibility("hidden"))) bool is_go_program(void);
