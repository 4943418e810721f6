/* The parts of the console, for the files of this folder. */
#pragma once
#include <pthread.h>

#include "sensor/cases/casebook.h"
#include "sensor/service/console/console.h"
#include "sensor/service/console/guard.h"
#include "sensor/service/http/listener.h"

/* A casebook with the settings that it was read under. */
struct desk {
    struct casebook book;
    struct console_settings settings;
};

struct console {
    struct listener listener;
    struct guard guard;
    struct text_list from;
    char *state_folder;
    struct buffer script, style;
    atomic_bool stop;
    pthread_t keeper;
    bool keeper_runs;

    pthread_mutex_t lock; /* for `desk` and `trouble` */
    struct desk *desk;    /* NULL until the sessions are read */
    struct error trouble; /* why they could not be read, or are out of date */

    pthread_mutex_t work_lock; /* for the rest; never held for long */
    pthread_cond_t work_changed;
    struct console_settings next; /* to read the sessions under; empty once that is done */
    unsigned hooks_running;
};

/* console.c: takes in the store's changes. The caller holds `lock`, and there is a desk. */
void console_refresh(struct console *console);
/* server.c */
MUST_USE bool server_start(struct console *console, struct error *error);
