/* Finds the files of a followed feed. */
#pragma once
#include <sys/stat.h>

#include "parsers/base/arena.h"

enum { MAX_FEED_FILES = 10000 };

struct listed_file {
    const char *path;
    struct stat status;
};

/* A zeroed struct is empty. Free its arena. */
struct listing {
    struct listed_file *files;
    size_t count;
    bool overflowed; /* there were more than MAX_FEED_FILES */
    struct arena arena;
};

/* Whether `path` is a name that log rotation gives to `original`: NAME.1, NAME-20261005 or
 * STEM-2026-10-05T09-00-00.000.EXT, each also with the ending of a compressor. */
bool is_rotation_of(const char *path, const char *original);

void listing_add(struct listing *listing, const char *path, const struct stat *status);
/* Both add regular files and then sort the listing, oldest first. They return false, with errno,
 * if the folder cannot be read. The first leaves out hidden files and enters subfolders. */
bool listing_add_folder(struct listing *listing, const char *folder);
bool listing_add_rotations(struct listing *listing, const char *original, nanos modified_since);
