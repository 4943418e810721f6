#include "sensor/cases/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/output/format/words.h"

enum { LONGEST_OUTPUT = 64 << 10, POLL_MS = 20 };
#define APPROVER_IS "AGENTTAP_APPROVED_BY="
#define TIME_TO_CLEAN_UP (2 * SECOND)

struct hook {
    pid_t pid;
    const struct hook_call *call;
    int output, signals;
    struct buffer printed;
};

const char *hook_result_name(enum hook_result result) {
    static const char *const names[] = {[HOOK_DONE] = "done",
                                        [HOOK_FAILED] = "failed",
                                        [HOOK_TIMED_OUT] = "timed-out",
                                        [HOOK_INTERRUPTED] = "interrupted"};
    return names[result];
}

/* A file and not a pipe, so that a hook that does not read cannot block us. */
static int file_holding(struct cursor bytes) {
    int file = memfd_create("session", MFD_CLOEXEC);
    if (file >= 0 && pwrite(file, bytes.at, bytes.left, 0) != (ssize_t)bytes.left) {
        close(file);
        return -1;
    }
    return file;
}

static char **environment_of(const struct hook_call *call, struct arena *arena) {
    char **variables = NULL;
    size_t count = 0;
    for (char **variable = environ; *variable; variable++)
        if (!text_starts(*variable, APPROVER_IS))
            ARENA_PUSH(arena, variables, count, *variable);
    ARENA_PUSH(arena, variables, count, arena_printf(arena, APPROVER_IS "%s", call->approver));
    ARENA_PUSH(arena, variables, count, NULL);
    return variables;
}

/* Returns an errno. */
static int spawn(struct hook *hook, int input, int output) {
    struct text_list command = hook->call->command;
    struct arena arena = {0};
    char **argv = arena_alloc(&arena, (command.count + 1) * sizeof *argv);
    memcpy(argv, command.items, command.count * sizeof *argv);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(&hook->pid, argv[0], &files, &attributes, argv,
                               environment_of(hook->call, &arena));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    arena_free(&arena);
    return failure;
}

static int start(struct hook *hook) {
    int file = file_holding(hook->call->input), ends[2] = {-1, -1};
    int failure = file < 0 || pipe2(ends, O_CLOEXEC) != 0 ? errno : spawn(hook, file, ends[1]);
    hook->output = ends[0];
    fcntl(hook->output, F_SETFL, O_NONBLOCK);
    close(file);
    close(ends[1]);
    return failure;
}

static void read_output(struct hook *hook) {
    char chunk[LONGEST_OUTPUT];
    ssize_t size = read(hook->output, chunk, sizeof chunk);
    if (size > 0)
        buffer_add(&hook->printed, chunk, MIN((size_t)size, LONGEST_OUTPUT - hook->printed.size));
    if (size == 0) {
        close(hook->output);
        hook->output = -1;
    }
}

/* It is left unreaped, so that its group's id cannot be reused before we signal the group. */
static bool has_ended(const struct hook *hook) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)hook->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* HOOK_DONE means that it has ended, in whatever way. */
static enum hook_result await(struct hook *hook, nanos limit, const atomic_bool *stop) {
    for (nanos deadline = clock_steady() + limit; !has_ended(hook);) {
        if (clock_steady() >= deadline)
            return HOOK_TIMED_OUT;
        struct pollfd files[] = {{hook->output, POLLIN, 0}, {hook->signals, POLLIN, 0}};
        poll(files, COUNT(files), POLL_MS);
        read_output(hook);
        struct signalfd_siginfo signal;
        if (stop ? *stop : read(hook->signals, &signal, sizeof signal) > 0)
            return HOOK_INTERRUPTED;
    }
    read_output(hook);
    return HOOK_DONE;
}

static enum hook_result finish(struct hook *hook, nanos limit, struct error *problem) {
    enum hook_result result = await(hook, limit, hook->call->stop);
    if (result != HOOK_DONE) {
        kill(-hook->pid, SIGTERM);
        await(hook, TIME_TO_CLEAN_UP, NULL);
        kill(-hook->pid, SIGKILL);
    }
    int status = 0;
    char duration[WORDS_SIZE];
    if (waitpid(hook->pid, &status, 0) < 0)
        error_set(problem, "ended in an unknown way: %s", strerror(errno));
    else if (result == HOOK_TIMED_OUT)
        error_set(problem, "was ended at its time limit of %s", words_duration(limit, duration));
    else if (result == HOOK_INTERRUPTED)
        error_set(problem, "was interrupted");
    else if (WIFSIGNALED(status))
        error_set(problem, "was ended by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        error_set(problem, "failed with status %d", WEXITSTATUS(status));
    else
        return HOOK_DONE;
    return result == HOOK_DONE ? HOOK_FAILED : result;
}

enum hook_result hook_run(const struct hook_call *call, struct error *problem) {
    static const int awaited[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT(awaited); i++)
        sigaddset(&blocked, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* were it ignored, there would be no exit status */
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    struct hook hook = {.call = call,
                        .signals =
                            call->stop ? -1 : signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK)};
    int failure = start(&hook);
    enum hook_result result = failure ? HOOK_FAILED : finish(&hook, call->limit, problem);
    if (failure)
        error_set(problem, "%s could not be started: %s", call->command.items[0],
                  strerror(failure));
    for (char *rest = hook.printed.data; rest && *rest;)
        log_line("hook: %s", strsep(&rest, "\n"));
    buffer_free(&hook.printed);
    close(hook.output);
    close(hook.signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}
