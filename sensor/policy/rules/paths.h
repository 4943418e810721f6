/* File paths of every system in one form, and patterns for them in the manner of .gitignore. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/policy/rules/index.h"

/* Lower case, with forward slashes and no `.` or `..`; C:\x becomes /c/x. A relative path is put
 * under `folder`, which is already in this form, and stays relative if that is NULL. */
const char *path_normal(const char *path, const char *folder, bool windows, struct arena *arena);
bool path_looks_windows(const char *path); /* accepts NULL */
bool path_is_within(const char *path, const char *folder);
/* The length of the home folder that `path` starts with, or 0. */
size_t path_home_length(const char *path);
/* The npm package that a path in normal form lies in, or NULL. */
const char *path_package(const char *path, struct arena *arena);

/* `*` and `?`, on counted texts and with letter case kept. */
bool part_fits(const char *pattern, size_t pattern_length, const char *text, size_t length);
/* A pattern fits the end of a path, or the whole if it starts with `/`. `*` stays inside one part,
 * `**` stands for any number of parts, and a final `/` takes in the folder and all below it.
 * One that starts with "$home/" starts at anybody's home folder. */
bool path_fits(const char *pattern, const char *path);
bool path_fits_any(struct text_list patterns, const char *path);

/* Many patterns, searched at the cost of one lookup for each part of the path. */
struct path_set {
    struct index by_part; /* under a part without wildcards, or under ".EXTENSION" */
    struct filed *loose;
};

void path_set_add(struct path_set *set, const char *pattern, const void *value,
                  struct arena *arena);
/* Calls `found` with the value of each pattern that fits. */
void path_set_search(const struct path_set *set, const char *path,
                     void (*found)(const void *value, void *context), void *context);
