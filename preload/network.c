// Asks the harness where each name and each TCP connection leads. src/sim/children/router.ts answers.
#include "clock.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define LINE 320

static struct sockaddr_un router = {AF_UNIX};

// At once, since a program may change its environment.
__attribute__((constructor)) static void find_router(void) {
  const char *path = getenv("KAFKA_DOUBLE_ROUTER");
  if (path && strlen(path) < sizeof router.sun_path && !is_go_program()) strcpy(router.sun_path, path);
}

// One line each way, on a connection of its own. False where the answer is empty, which means "as you were going to".
static bool ask(char answer[LINE], const char *format, ...) {
  if (!router.sun_path[0]) return false;
  char question[LINE];
  va_list list;
  va_start(list, format);
  int length = vsnprintf(question, LINE, format, list);
  va_end(list);
  int error = errno, line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ssize_t count = 0;
  if (length < LINE && !TEMP_FAILURE_RETRY(syscall(SYS_connect, line, &router, sizeof router)) &&
      send(line, question, length, MSG_NOSIGNAL) == length)
    count = TEMP_FAILURE_RETRY(read(line, answer, LINE - 1));
  close(line);
  errno = error;
  if (count > 0) answer[count] = 0;
  return count > 0;
}

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

// Gives the port of a TCP socket's address, and copies the address. Otherwise it gives -1.
static int read_address(int socket, const struct sockaddr *given, socklen_t size, union address *copy) {
  int type = 0;
  bool is_inet = given && size >= sizeof copy->v4 && (given->sa_family == AF_INET || given->sa_family == AF_INET6);
  if (!is_inet || getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) || type != SOCK_STREAM) return -1;
  memcpy(copy, given, size < sizeof *copy ? size : sizeof *copy);
  return ntohs(copy->v4.sin_port);
}

// The harness cannot tell when a server behind a Unix socket owes an answer. One among the child's own processes is watched.
static int note_unix_server(int result, int socket, const struct sockaddr_un *address) {
  int error = errno;
  struct ucred peer = {0};
  bool is_harness = !strncmp(address->sun_path, router.sun_path, strlen(router.sun_path));
  bool has_peer = !result && !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) && peer.uid != (uid_t)-1;
  if (has_peer && !is_harness && (!peer.pid || getsid(peer.pid) != getsid(0)) && follows_clock()) ask_for_real_time();
  errno = error;
  return result;
}

REPLACE(int, connect, int socket, const struct sockaddr *given, socklen_t size) {
  REAL(connect);
  if (given && given->sa_family == AF_UNIX) return note_unix_server(real(socket, given, size), socket, (void *)given);
  union address address;
  int port = read_address(socket, given, size, &address);
  if (port <= 0) return real(socket, given, size);
  char host[INET6_ADDRSTRLEN], answer[LINE];
  bool is_v4 = address.any.sa_family == AF_INET;
  inet_ntop(address.any.sa_family, is_v4 ? (void *)&address.v4.sin_addr : &address.v6.sin6_addr, host, sizeof host);
  if (!ask(answer, "connect %d %s\n", port, host)) return real(socket, given, size);
  // A port on loopback, or an error's number with a minus.
  port = atoi(answer);
  if (port < 0) return errno = -port, -1;
  address.v4.sin_port = htons(port);
  if (is_v4) inet_pton(AF_INET, "127.0.0.1", &address.v4.sin_addr);
  else {
    setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &address.v6.sin6_addr);
  }
  return real(socket, &address.any, is_v4 ? sizeof address.v4 : sizeof address.v6);
}

REPLACE(int, getaddrinfo, const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **result) {
  REAL(getaddrinfo);
  char answer[LINE];
  bool is_lookup = name && !(hints && hints->ai_flags & (AI_NUMERICHOST | AI_PASSIVE));
  if (!is_lookup || !ask(answer, "lookup %d %s\n", service ? atoi(service) : 0, name)) return real(name, service, hints, result);
  struct addrinfo numeric = hints ? *hints : (struct addrinfo){0};
  // A machine with only loopback has no address "configured".
  numeric.ai_flags = (numeric.ai_flags & ~AI_ADDRCONFIG) | AI_NUMERICHOST;
  return real(answer, service, &numeric, result);
}

// As in a container, a child has its ports to itself: where one is taken it gets another, and the harness hears of both.
static __thread int asked_port;

REPLACE(int, bind, int socket, const struct sockaddr *given, socklen_t size) {
  REAL(bind);
  union address address;
  int port = read_address(socket, given, size, &address), result = real(socket, given, size);
  if (port >= 0) asked_port = port;
  char answer[LINE];
  if (result == 0 || errno != EADDRINUSE || port <= 0 || !ask(answer, "taken %d\n", port)) return result;
  address.v4.sin_port = 0;
  return real(socket, &address.any, size < sizeof address ? size : sizeof address);
}

// With SO_REUSEADDR two children can bind one port, and only the second to listen finds it taken. A socket cannot be
// bound again, so a new one takes its place.
static bool move_to_free_port(int old) {
  static const int KEPT[][2] = {{SOL_SOCKET, SO_REUSEADDR}, {SOL_SOCKET, SO_KEEPALIVE}, {IPPROTO_TCP, TCP_NODELAY}, {IPPROTO_IPV6, IPV6_V6ONLY}};
  union address bound, address;
  socklen_t size = sizeof bound;
  char answer[LINE];
  int port = getsockname(old, &bound.any, &size) ? -1 : read_address(old, &bound.any, size, &address);
  if (port <= 0 || !ask(answer, "taken %d\n", port)) return false;
  int fresh = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  for (size_t i = 0; i < sizeof KEPT / sizeof *KEPT; i++) {
    int value;
    if (!getsockopt(old, KEPT[i][0], KEPT[i][1], &value, &(socklen_t){sizeof value}))
      setsockopt(fresh, KEPT[i][0], KEPT[i][1], &value, sizeof value);
  }
  address.v4.sin_port = 0;
  bool has_moved = !syscall(SYS_bind, fresh, &address, size) && !fcntl(fresh, F_SETFL, fcntl(old, F_GETFL)) &&
                   dup3(fresh, old, fcntl(old, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0) >= 0;
  close(fresh);
  errno = EADDRINUSE;
  return has_moved;
}

REPLACE(int, listen, int socket, int backlog) {
  REAL(listen);
  union address bound, address;
  socklen_t size = sizeof bound;
  int result = real(socket, backlog);
  if (result && errno == EADDRINUSE && move_to_free_port(socket)) result = real(socket, backlog);
  int port = result || getsockname(socket, &bound.any, &size) ? -1 : read_address(socket, &bound.any, size, &address);
  char answer[LINE];
  if (port > 0) ask(answer, "listening %d %d\n", asked_port ? asked_port : port, port);
  asked_port = 0;
  return result;
}
