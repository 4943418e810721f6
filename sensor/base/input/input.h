/* Files, folders and stdin as streams of bytes, with gzip and zstd undone. */
#pragma once
#include <string.h>
#include <sys/types.h>

#include "parsers/base/arena.h"
#include "parsers/base/text.h"
#include "sensor/base/error.h"

/* One thread at a time. Its errors name the cause; the caller adds the path. */
struct input;

struct input *input_open(const char *path, struct error *error); /* "-" is stdin */
/* Up to 4096 of the next bytes, left unread. Fewer only at the end. */
struct cursor input_peek(struct input *input, size_t size);
/* 0 at the end. -1 on an error or a cut-off compressed stream, after all that could be read. */
ssize_t input_read(struct input *input, void *into, size_t size, struct error *error);
uint64_t input_position(const struct input *input); /* in the file as stored, for progress */
void input_close(struct input *input);              /* accepts NULL */

enum { INPUT_MAGIC_SIZE = 4 };
bool bytes_are_compressed(struct cursor first); /* by a file's first INPUT_MAGIC_SIZE bytes */

/* Standard input or a pipe, which cannot be read again. */
bool input_is_stream(const char *path);

struct input_file {
    const char *path;
    const char *host;   /* from HOST=PATH, or NULL */
    const char *format; /* a feed format that the config insists on, or NULL */
    const char *site;   /* of a feed's addresses, or NULL */
    bool force_host;    /* `host` overrules the one that records name */
    uint64_t size;      /* 0 where unknown */
    bool capture;       /* by content; anything else may be a feed */
    bool from_folder;
    struct input *open; /* stdin and pipes, which cannot be opened twice; the reader closes it */
};

struct input_files {
    struct input_file *items;
    size_t count;
};

/* Expands folders and HOST=PATH, drops repeats, and sorts by path. A named path that does not
 * exist is an error. */
MUST_USE bool input_find(struct text_list arguments, struct arena *arena, struct input_files *out,
                         struct error *error);
