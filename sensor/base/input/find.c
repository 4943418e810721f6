/* From the paths on a command line to a sorted list of files. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "parsers/capture/capture.h"
#include "sensor/base/input/input.h"
#include "sensor/base/input/walk.h"
#include "sensor/base/table.h"

enum { MAX_DEPTH = 64 };

struct identity {
    dev_t device;
    ino_t inode;
};

struct found {
    struct input_file file;
    struct identity identity; /* zero where unknown */
    bool stream;
};

struct search {
    struct arena *arena;
    struct found *found;
    size_t count;
    const char *host; /* of the argument in hand */
};

static struct identity identity_of(const struct stat *status) {
    return (struct identity){status->st_dev, status->st_ino};
}

static void add_file(struct search *search, const char *path, bool from_folder,
                     const struct stat *status) {
    struct found found = {.file = {.path = path, .host = search->host, .from_folder = from_folder}};
    if (status) {
        found.identity = identity_of(status);
        found.stream = !S_ISREG(status->st_mode) || text_equal(path, "-");
        found.file.size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0;
    }
    ARENA_PUSH(search->arena, search->found, search->count, found);
}

static bool add_entry(void *search, const char *path, const struct stat *status) {
    if (!status || S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))
        add_file(search, path, true, status && S_ISREG(status->st_mode) ? status : NULL);
    else
        log_line("%s: skipped: not a regular file", path);
    return true;
}

static bool examine(const char *path, struct stat *status) {
    return (text_equal(path, "-") ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

static bool add_argument(struct search *search, const char *argument, struct error *error) {
    const char *path = argument, *host = NULL, *equals = strchr(argument, '=');
    struct stat status;
    bool exists = examine(path, &status);
    if (!exists && equals && equals > argument && equals < strchrnul(argument, '/')) {
        host = arena_text(search->arena, argument, (size_t)(equals - argument));
        path = equals + 1;
        exists = examine(path, &status);
    }
    if (!exists)
        return error_set(error, "%s: %s", path, strerror(errno));
    const struct folder_walk walk = {MAX_DEPTH, true, NULL, add_entry, search, search->arena};
    search->host = host;
    if (!S_ISDIR(status.st_mode) || text_equal(path, "-"))
        add_file(search, path, false, &status);
    else if (!folder_walk(&walk, path))
        add_file(search, path, false, NULL);
    return true;
}

/* Among repeats the first is kept, so one with a host, or named outright, sorts first. */
static int compare_found(const void *left, const void *right) {
    const struct input_file *a = &((const struct found *)left)->file;
    const struct input_file *b = &((const struct found *)right)->file;
    int order = text_order(a->path, b->path);
    if (order == 0)
        order = text_order(b->host, a->host);
    return order ? order : ORDER(a->from_folder, b->from_folder);
}

/* A file that cannot be opened is left to the feed reader, which reports the cause. */
static void tell_kind(struct input_file *file, bool stream) {
    struct error ignored;
    struct input *input = input_open(file->path, &ignored);
    if (!input)
        return;
    file->capture = capture_recognise(input_peek(input, CAPTURE_MAGIC_SIZE));
    if (stream)
        file->open = input;
    else
        input_close(input);
}

bool input_find(struct text_list arguments, struct arena *arena, struct input_files *out,
                struct error *error) {
    struct search search = {.arena = arena};
    *out = (struct input_files){0};
    for (size_t i = 0; i < arguments.count; i++)
        if (!add_argument(&search, arguments.items[i], error))
            return false;
    if (search.count)
        qsort(search.found, search.count, sizeof *search.found, compare_found);
    struct table places = {0}; /* identity to place in `out` */
    for (size_t i = 0; i < search.count; i++) {
        struct found *found = &search.found[i];
        bool added;
        size_t *place =
            table_get(&places, &found->identity, sizeof found->identity, sizeof *place, &added);
        if (added || !found->identity.inode) {
            *place = out->count;
            tell_kind(&found->file, found->stream);
            ARENA_PUSH(arena, out->items, out->count, found->file);
        } else if (*place < out->count && !out->items[*place].host) {
            out->items[*place].host = found->file.host;
        }
    }
    table_free(&places);
    return true;
}

bool input_is_stream(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}
