/* Keeps the console's casebook up to date. When all must be read again, a new casebook is read
 * beside the old one, so requests never wait for that. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/base/input/input.h"
#include "sensor/cases/audit.h"
#include "sensor/service/console/parts.h"

#define DEFAULT_ADDRESS "8470"
#define REFRESH_EVERY SECOND
#define RETRY_AFTER (3 * SECOND)

static void settings_free(struct console_settings settings) {
    rules_free(settings.rules);
    config_free(settings.config);
}

struct console *console_open(struct console_settings settings, struct text_list from,
                             struct error *error) {
    struct console *console = must_alloc(sizeof *console);
    *console = (struct console){.from = from,
                                .next = settings,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .work_lock = PTHREAD_MUTEX_INITIALIZER,
                                .work_changed = PTHREAD_COND_INITIALIZER};
    const struct console_config *config = &settings.config->console;
    struct listener_setup setup = {.address = config->listen ?: DEFAULT_ADDRESS,
                                   .cert_file = config->cert_file,
                                   .key_file = config->key_file,
                                   .section = "console",
                                   .credentials = "accounts",
                                   .has_credentials = config->account_count > 0};
    if (listener_bind(&console->listener, &setup, error) &&
        guard_open(&console->guard, settings.config, &console->listener, audit_account(), error))
        return console;
    console_close(console);
    return NULL;
}

/* Leaves its settings alone. */
static void desk_free(struct desk *desk) {
    if (desk)
        casebook_close(&desk->book);
    free(desk);
}

/* The settings become the new desk's, or stay the caller's on failure. */
static bool replace_desk(struct console *console, struct console_settings settings,
                         bool *bad_settings, struct error *error) {
    struct desk *desk = must_alloc(sizeof *desk), *old = console->desk;
    desk->settings = settings;
    if (console->state_folder && (!old || old->settings.config != settings.config))
        settings.config->state_dir = console->state_folder;
    bool read = casebook_open(&desk->book, settings.config, settings.rules, console->from,
                              bad_settings, error);
    desk->book.stop = &console->stop;
    read = read && casebook_load_usage(&desk->book, error);
    pthread_mutex_lock(&console->lock);
    console->desk = read ? desk : old;
    if (read)
        *console->trouble.text = '\0';
    else
        console->trouble = *error;
    pthread_mutex_unlock(&console->lock);
    struct console_settings unused = read && old && old->settings.config != settings.config
                                         ? old->settings
                                         : (struct console_settings){0};
    desk_free(read ? old : desk);
    settings_free(unused);
    return read;
}

bool console_load(struct console *console, bool *bad_settings, struct error *error) {
    if (!replace_desk(console, console->next, bad_settings, error))
        return false;
    console->next = (struct console_settings){0};
    return true;
}

void console_refresh(struct console *console) {
    struct casebook *book = &console->desk->book;
    if (casebook_refresh(book, &console->trouble))
        error_set(&console->trouble, "%s",
                  book->outdated ? "the sessions are being read again" : "");
    book->store_failed = false;
}

/* False if the sessions had to be read and could not be. */
static bool keep_up(struct console *console, struct console_settings next, struct error *error) {
    bool unused;
    if (next.config)
        return replace_desk(console, next, &unused, error);
    pthread_mutex_lock(&console->lock);
    console_refresh(console);
    bool outdated = console->desk->book.outdated;
    pthread_mutex_unlock(&console->lock);
    return !outdated || replace_desk(console, console->desk->settings, &unused, error);
}

static void *keep(void *context) {
    struct console *console = context;
    struct error error, logged = {0};
    pthread_mutex_lock(&console->work_lock);
    while (!console->stop) {
        struct console_settings next = console->next;
        console->next = (struct console_settings){0};
        pthread_mutex_unlock(&console->work_lock);
        bool well = keep_up(console, next, &error);
        if (!well && !text_equal(error.text, logged.text))
            log_line("the console cannot read the sessions: %s", error.text);
        logged = well ? (struct error){0} : error;
        pthread_mutex_lock(&console->work_lock);
        if (!well && console->next.config)
            settings_free(next);
        else if (!well)
            console->next = next;
        nanos until = clock_steady() + (well ? REFRESH_EVERY : RETRY_AFTER);
        if (!console->stop)
            pthread_cond_clockwait(&console->work_changed, &console->work_lock, CLOCK_MONOTONIC,
                                   &(struct timespec){until / SECOND, until % SECOND});
    }
    pthread_mutex_unlock(&console->work_lock);
    return NULL;
}

bool console_start(struct console *console, const char *state_folder, struct error *error) {
    console->state_folder = must_strdup(state_folder);
    if (!server_start(console, error))
        return false;
    int failure = pthread_create(&console->keeper, NULL, keep, console);
    console->keeper_runs = !failure;
    if (failure)
        return error_set(error, "cannot start the console's thread: %s", strerror(failure));
    const char *token = guard_starter_token(&console->guard);
    log_line("console at %s://%s/%s%s", listener_scheme(&console->listener),
             console->listener.address, token ? "#queue?token=" : "", token ?: "");
    return true;
}

static bool can_read_again(const struct console *console) {
    VIEW_EACH(path, console->from)
        if (input_is_stream(*path))
            return false;
    return true;
}

bool console_reload(struct console *console, struct console_settings settings,
                    struct error *error) {
    bool valid = guard_reload(&console->guard, settings.config, error);
    if (!valid || !can_read_again(console)) {
        settings_free(settings);
        return valid;
    }
    pthread_mutex_lock(&console->work_lock);
    settings_free(console->next);
    console->next = settings;
    pthread_cond_broadcast(&console->work_changed);
    pthread_mutex_unlock(&console->work_lock);
    return true;
}

void console_close(struct console *console) {
    if (!console)
        return;
    pthread_mutex_lock(&console->work_lock);
    console->stop = true;
    pthread_cond_broadcast(&console->work_changed);
    while (console->hooks_running)
        pthread_cond_wait(&console->work_changed, &console->work_lock);
    pthread_mutex_unlock(&console->work_lock);
    listener_close(&console->listener);
    if (console->keeper_runs)
        pthread_join(console->keeper, NULL);
    struct console_settings in_use =
        console->desk ? console->desk->settings : (struct console_settings){0};
    desk_free(console->desk);
    settings_free(in_use);
    settings_free(console->next);
    guard_close(&console->guard);
    buffer_free(&console->script);
    buffer_free(&console->style);
    free(console->state_folder);
    free(console);
}
