/* A YAML file as a tree that remembers where each value was written. The tree lives in an arena. */
#pragma once
#include "parsers/base/arena.h"
#include "sensor/base/error.h"

enum { DOCUMENT_MAX_SIZE = 16 << 20, DOCUMENT_MAX_DEPTH = 16 };

enum node_kind { NODE_EMPTY, NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    uint32_t line;    /* 0 for a value from the command line */
    const char *path; /* the file, or the option that gave the value */
    const char *key;  /* an item of a list has its list's key */
    const char *text; /* of an empty node too: "", "~" or "null" */
    struct node *children;
    size_t count;
};

/* `path` must outlive the tree. */
MUST_USE bool document_parse(const char *path, const char *bytes, size_t size, struct arena *arena,
                             struct node *root, struct error *error);
MUST_USE bool document_load(const char *path, struct arena *arena, struct node *root,
                            struct error *error);
/* Applies KEY=VALUE. Dots in KEY lead through mappings, and numbers from 0 through lists. */
MUST_USE bool document_set(struct node *root, const char *assignment, struct arena *arena,
                           struct error *error);

struct node *node_child(const struct node *map, const char *key); /* or NULL */
/* Sets an error that begins with the node's place, and returns false. */
bool node_fail(const struct node *node, struct error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* How much of a key may be shown: in `{token:abc}` the key holds the secret. */
int key_shown_length(const char *key);
