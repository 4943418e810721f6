#include "sensor/service/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int supervisor_listen(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails a write, as a full disk does */
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

struct requests supervisor_requests(int listener) {
    struct requests requests = {0};
    struct signalfd_siginfo received;
    while (read(listener, &received, sizeof received) == sizeof received) {
        requests.reload |= received.ssi_signo == SIGHUP;
        requests.stop |= received.ssi_signo != SIGHUP;
    }
    return requests;
}

void supervisor_notify(const char *message) {
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (!length || length >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length + 1);
    if (*path == '@')
        address.sun_path[0] = '\0';
    int link = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (link < 0)
        return;
    sendto(link, message, strlen(message), MSG_NOSIGNAL, (const struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
    close(link);
}
