#include "adapters/system/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    EXIT_SIGNALLED = 128, /* Plus the signal's number, as shells report it. */
};

/* A signal handler has no other way in. */
static atomic_bool stop_requested;
static void (*_Atomic wake_function)(void *context);
static void *_Atomic wake_context;

void system_guard_streams(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    /* A closed descriptor's number would go to the next socket, and the log with it. An empty
     * container has no /dev/null; the root directory is as good at taking no writes. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) {
            (void)open("/", O_RDONLY);
        }
    }
}

static void on_stop(int number)
{
    if (atomic_exchange(&stop_requested, true)) {
        _exit(EXIT_SIGNALLED + number);
    }
    int saved_errno = errno;
    void *context = wake_context;
    void (*wake)(void *) = wake_function;
    if (wake != NULL && context != NULL) {
        wake(context);
    }
    errno = saved_errno;
}

void system_catch_stop(void (*wake)(void *context), void *context)
{
    wake_function = wake;
    wake_context = context;
    struct sigaction action = {.sa_handler = on_stop, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}

bool system_stop_requested(void)
{
    return stop_requested;
}

bool system_stdout_is_unread(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP)) != 0;
}
