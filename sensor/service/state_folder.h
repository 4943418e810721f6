/* A live process's own folder, for its checkpoint, the sinks' spools and the SQLite store. */
#pragma once
#include <sys/types.h>

#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"
#include "sensor/base/error.h"

struct state_setup {
    const char *parent; /* `state_dir`, or NULL for the default */
    const char *name;   /* the command */
    uint64_t identity;  /* tells processes apart below the default parent */
    uid_t owner;        /* who will use it once privileges are dropped */
    gid_t group;
};

struct state_folder {
    const char *folder; /* NULL until it is open */
    int handle;         /* holds the lock */
    uint64_t saved_hash;
    struct arena arena;
};

/* The feeds' positions and the engine's process trees, which are only right together. */
struct checkpoint {
    struct cursor positions, engine;
};

/* Makes the folder if need be, and locks it. */
MUST_USE bool state_open(struct state_folder *state, const struct state_setup *setup,
                         struct error *error);
void state_close(struct state_folder *state); /* accepts a zeroed struct */
/* For after privileges are dropped. */
MUST_USE bool state_check_writable(const struct state_folder *state, struct error *error);
/* `out` points into `storage`, and is empty where nothing was saved. A damaged file counts as
 * empty, with a warning, since reading feeds again is harmless. A newer version is an error. */
MUST_USE bool state_load(struct state_folder *state, struct buffer *storage, struct checkpoint *out,
                         struct error *error);
/* Replaces the checkpoint in one step that survives a power cut. Skips an unchanged one. */
MUST_USE bool state_save(struct state_folder *state, const struct checkpoint *checkpoint,
                         struct error *error);
