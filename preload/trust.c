// Adds the cluster's certificate to a bundle of public authorities as OpenSSL reads it. A librdkafka that has OpenSSL
// linked in looks for the system's bundle by name, whatever SSL_CERT_FILE says, and Python apps often name certifi's.
#include "preload.h"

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
  return open_extended(path, mode) ?: real(path, mode);
}

#ifdef __GLIBC__
REPLACE(FILE *, fopen64, const char *path, const char *mode) {
  REAL(fopen64);
  return open_extended(path, mode) ?: real(path, mode);
}
#endif
