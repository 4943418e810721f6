#include "sensor/service/state_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/base/file.h"
#include "sensor/base/hash.h"
#include "sensor/store/open.h"

/* The file: the text MAGIC, VERSION, both parts with their sizes, and a hash of all that. */
#define MAGIC "agenttap checkpoint"
#define FILE_NAME "checkpoint"
#define NEW_FILE_NAME "checkpoint.new"
enum { VERSION = 1, LAST_ATTEMPT = 16 };

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
}

/* Returns the locked folder, or -1 with errno. */
static int claim(char *path, const struct state_setup *setup) {
    make_folders(path);
    bool made = mkdir(path, 0700) == 0;
    if (!made && errno != EEXIST)
        return -1;
    int handle = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | (made ? O_NOFOLLOW : 0));
    if (handle < 0)
        return -1;
    bool handed_over =
        !made || setup->owner == geteuid() || fchown(handle, setup->owner, setup->group) == 0;
    if (handed_over && flock(handle, LOCK_EX | LOCK_NB) == 0)
        return handle;
    int cause = errno;
    close(handle);
    errno = cause;
    return -1;
}

bool state_open(struct state_folder *state, const struct state_setup *setup, struct error *error) {
    struct arena *arena = &state->arena;
    const char *parent = setup->parent ? setup->parent : default_state_dir(arena);
    /* A folder that the operator or systemd chose must not depend on the command line. */
    bool chosen = setup->parent || getenv("STATE_DIRECTORY");
    /* Otherwise, each copy of one command takes the first folder that is not locked. */
    for (unsigned attempt = 0;; attempt++) {
        char *path = chosen ? arena_printf(arena, "%s/%s", parent, setup->name)
                            : arena_printf(arena, "%s/%s-%08" PRIx32, parent, setup->name,
                                           (uint32_t)hash_number(setup->identity, attempt));
        state->handle = claim(path, setup);
        if (state->handle >= 0) {
            state->folder = path;
            return true;
        }
        if (errno != EWOULDBLOCK)
            return error_set(error, "cannot keep state in %s: %s; choose a folder with --state-dir",
                             path, strerror(errno));
        if (chosen || attempt == LAST_ATTEMPT)
            return error_set(error, "another process uses %s; give each its own --state-dir", path);
    }
}

void state_close(struct state_folder *state) {
    if (state->folder)
        close(state->handle);
    arena_free(&state->arena);
}

static struct cursor unpack_part(struct cursor *from) {
    size_t size = cursor_unpack_number(from);
    return cursor_take(from, size);
}

static bool unpack(const struct state_folder *state, const struct buffer *storage,
                   struct checkpoint *out, struct error *error) {
    struct cursor from = cursor_of(storage->data, storage->size);
    bool ours = text_equal(cursor_unpack_text(&from), MAGIC);
    uint64_t version = cursor_unpack_number(&from);
    if (ours && version > VERSION)
        return error_set(error,
                         "%s/" FILE_NAME " is from a newer agenttap; upgrade, or remove it to read "
                         "the feeds from their start",
                         state->folder);
    struct checkpoint found;
    found.positions = unpack_part(&from);
    found.engine = unpack_part(&from);
    uint64_t hash = hash_bytes(0, storage->data, storage->size - from.left);
    if (ours && cursor_unpack_number(&from) == hash && !from.overrun)
        *out = found;
    else
        log_line("%s/" FILE_NAME " is damaged; reading the feeds from their start", state->folder);
    return true;
}

bool state_check_writable(const struct state_folder *state, struct error *error) {
    return faccessat(state->handle, ".", W_OK | X_OK, AT_EACCESS) == 0 ||
           error_set(error, "user %u cannot write to %s: %s; change its owner", geteuid(),
                     state->folder, strerror(errno));
}

bool state_load(struct state_folder *state, struct buffer *storage, struct checkpoint *out,
                struct error *error) {
    *out = (struct checkpoint){0};
    int file = openat(state->handle, FILE_NAME, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno == ENOENT)
        return true;
    buffer_add_text(storage, "");
    bool whole = file >= 0 && read_all(file, SIZE_MAX, storage);
    if (!whole)
        error_set(error, "cannot read %s/" FILE_NAME ": %s", state->folder, strerror(errno));
    if (file >= 0)
        close(file);
    return whole && unpack(state, storage, out, error);
}

static void pack_part(struct buffer *out, struct cursor part) {
    buffer_pack_number(out, part.left);
    buffer_add(out, part.at, part.left);
}

static bool replace_file(const struct state_folder *state, struct cursor bytes,
                         struct error *error) {
    int folder = state->handle;
    int file =
        openat(folder, NEW_FILE_NAME, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool replaced = file >= 0 && write_all(file, bytes) && fdatasync(file) == 0 &&
                    renameat(folder, NEW_FILE_NAME, folder, FILE_NAME) == 0 && fsync(folder) == 0;
    if (!replaced)
        error_set(error, "cannot write %s/" FILE_NAME ": %s", state->folder, strerror(errno));
    if (file >= 0)
        close(file);
    return replaced;
}

bool state_save(struct state_folder *state, const struct checkpoint *checkpoint,
                struct error *error) {
    struct buffer bytes = {0};
    buffer_pack_text(&bytes, MAGIC);
    buffer_pack_number(&bytes, VERSION);
    pack_part(&bytes, checkpoint->positions);
    pack_part(&bytes, checkpoint->engine);
    uint64_t hash = hash_bytes(0, bytes.data, bytes.size);
    buffer_pack_number(&bytes, hash);
    bool saved =
        hash == state->saved_hash || replace_file(state, cursor_of(bytes.data, bytes.size), error);
    state->saved_hash = saved ? hash : 0;
    buffer_free(&bytes);
    return saved;
}
