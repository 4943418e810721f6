/* Lists a folder: with all that lies below it, or only its own names. */
#pragma once
#include <sys/stat.h>

#include "parsers/base/text_list.h"

struct folder_walk {
    unsigned depth;     /* how many levels of subfolders to enter */
    bool follows_links; /* to folders; a loop of them is entered once */
    /* Whether an entry of this name is worth examining. NULL takes all. */
    bool (*wants)(void *context, const char *name);
    /* Gets all but the folders that were entered, in no order, and stops the walk with false. So
     * that its reader can name the cause, what could not be examined comes with a NULL `status`. */
    bool (*visit)(void *context, const char *path, const struct stat *status);
    void *context;
    struct arena *arena; /* for the paths */
};

/* False, with errno, if `folder` itself cannot be listed. "" is the working folder, and puts
 * nothing before the names. */
bool folder_walk(const struct folder_walk *walk, const char *folder);
/* The names that start with `prefix`, sorted. `path` is taken from the open folder `at`, as in
 * openat(). False, with errno, if it cannot be listed. */
bool folder_names(int at, const char *path, const char *prefix, struct arena *arena,
                  struct text_list *names);
