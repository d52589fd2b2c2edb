// Adds the cluster's certificate to a bundle of public authorities as OpenSSL reads it. A librdkafka that has OpenSSL
// linked in looks for the system's bundle by name, whatever SSL_CERT_FILE says, and Python apps often name certifi's.
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const BUNDLES[] = {
    "/etc/*/ca-certificates.crt", "/etc/*/ca-bundle.*", "/etc/*/tls-ca-bundle.pem", "/etc/ssl/cert.pem", "*/certifi/cacert.pem",
};

// In a directory of authorities, OpenSSL looks for a file that is named by the hash of the one it needs.
#define HASHED "/etc/*/certs/*????????.0"

static char added[PATH_MAX];

// At once, since a program may change its environment.
__attribute__((constructor)) static void find_added(void) {
  const char *path = getenv("KAFKA_DOUBLE_TRUST");
  if (path && strlen(path) < sizeof added) strcpy(added, path);
}

static bool is_bundle(const char *path, const char *mode) {
  if (!added[0] || !path || mode[0] != 'r' || strchr(mode, '+')) return false;
  for (size_t i = 0; i < sizeof BUNDLES / sizeof *BUNDLES; i++)
    if (!fnmatch(BUNDLES[i], path, 0)) return true;
  return false;
}

// The certificate stands in for an authority that such a directory lacks. OpenSSL uses it only if it is the one.
static const char *or_added(const char *path) {
  if (!added[0] || !path || fnmatch(HASHED, path, 0)) return path;
  return access(path, F_OK) != 0 && errno == ENOENT ? added : path;
}

static bool append(int to, const char *path) {
  int from = open(path, O_RDONLY | O_CLOEXEC);
  if (from < 0) return false;
  char bytes[4096];
  ssize_t count;
  while ((count = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes))) > 0 && write(to, bytes, count) == count) continue;
  close(from);
  return count == 0 && write(to, "\n", 1) == 1;
}

// A copy in memory. Null for any other file, and where the bundle cannot be read.
static FILE *open_extended(const char *path, const char *mode) {
  if (!is_bundle(path, mode)) return NULL;
  int copy = syscall(SYS_memfd_create, "bundle", 1 /* MFD_CLOEXEC */);
  if (copy < 0) return NULL;
  FILE *file = append(copy, path) && append(copy, added) && lseek(copy, 0, SEEK_SET) == 0 ? fdopen(copy, "r") : NULL;
  if (!file) close(copy);
  return file;
}

REPLACE(FILE *, fopen, const char *path, const char *mode) {
  REAL(fopen);
  return open_extended(path, mode) ?: real(mode[0] == 'r' ? or_added(path) : path, mode);
}

REPLACE(int, stat, const char *path, void *status) {
  REAL(stat);
  return real(or_added(path), status);
}

REPLACE(int, lstat, const char *path, void *status) {
  REAL(lstat);
  return real(or_added(path), status);
}

#ifdef __GLIBC__
// What those two are in a program that was built for a glibc before 2.33, as Python's wheels are.
REPLACE(int, __xstat, int version, const char *path, void *status) {
  REAL(__xstat);
  return real(version, or_added(path), status);
}

REPLACE(int, __lxstat, int version, const char *path, void *status) {
  REAL(__lxstat);
  return real(version, or_added(path), status);
}

REPLACE(FILE *, fopen64, const char *path, const char *mode) {
  REAL(fopen64);
  return open_extended(path, mode) ?: real(mode[0] == 'r' ? or_added(path) : path, mode);
}
#endif
