/* Reads a document into structs by tables of keys. The config and the rules both use it. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/policy/config/document.h"

struct reading {
    struct arena *arena; /* the document's own: results point into its texts */
    struct error *error;
    /* Where each signal was first named. Only the rules can say whether it exists. */
    const struct node **signal_uses;
};

struct field;
/* `out` is the member that the field names. A reader is never handed an empty node. */
typedef bool field_reader(struct reading *reading, const struct node *node,
                          const struct field *field, void *out);

/* A table ends with a NULL key. */
struct field {
    const char *key;
    field_reader *read;
    size_t offset;
    const struct section *section; /* for read_section and read_sections */
    const char *const *choices;    /* for read_choice; ends with NULL */
    size_t count_offset;           /* for read_sections: from the array's member to its count */
    unsigned least, most;          /* for read_count */
    bool required;
    bool alias;  /* accepted, but never suggested */
    bool others; /* in the row that ends a table: a later stage checks any other key */
};

#define FIELD(type, name, member, ...)                                                             \
    { .key = name, .offset = offsetof(type, member), .read = __VA_ARGS__ }
#define SECTIONS(type, name, member, count, ...)                                                   \
    FIELD(type, name, member, read_sections,                                                       \
          .count_offset = offsetof(type, count) - offsetof(type, member), .section = &__VA_ARGS__)
#define CHOICES(...)                                                                               \
    .choices = (const char *const[]) {                                                             \
        __VA_ARGS__, NULL                                                                          \
    }

struct section {
    const struct field *fields;
    size_t size;          /* of one item, for read_sections */
    const void *defaults; /* an item starts as a copy; may be NULL */
    /* Checks what spans several keys; may be NULL. */
    bool (*finish)(struct reading *reading, const struct node *map, void *out);
};

/* Refuses a file whose `version` is not 1. Call it first, since a newer version is the real cause
 * of any unknown key. */
MUST_USE bool check_version(struct reading *reading, const struct node *root);
MUST_USE bool section_read(struct reading *reading, const struct node *map,
                           const struct section *section, void *out);

field_reader read_section;   /* a mapping, into a struct */
field_reader read_sections;  /* a list of mappings, into an array and its count */
field_reader read_text;      /* const char * */
field_reader read_texts;     /* struct text_list, from a list or from comma-separated text */
field_reader read_phrases;   /* the same, where an item written in a file may hold commas */
field_reader read_choice;    /* an enum, numbered as `choices` */
field_reader read_flag;      /* bool */
field_reader read_count;     /* unsigned, from `least` to `most` */
field_reader read_duration;  /* nanos */
field_reader read_size;      /* uint64_t bytes */
field_reader read_severity;  /* enum severity */
field_reader read_signal;    /* enum signal */
field_reader read_network;   /* struct network */
field_reader read_networks;  /* struct target_list, of addresses and networks */
field_reader read_targets;   /* the same, with host names */
field_reader read_elsewhere; /* stores nothing, for a key that other code reads */

/* The items of a list, or of one text split at commas, as text nodes. */
MUST_USE bool node_items(struct reading *reading, const struct node *node, bool split,
                         struct node *list);
MUST_USE bool node_number(struct reading *reading, const struct node *node, uint64_t least,
                          uint64_t most, uint64_t *out);
/* Lower case, without the final dot. `*` is allowed. */
MUST_USE bool node_host_name(struct reading *reading, const struct node *node, const char **out);
/* Fails with `KEY: "VALUE" ` and the complaint. A URL's password and query are left out. */
bool value_fail(struct reading *reading, const struct node *node, const char *complaint);
/* Fails for `entry`, a key of `map`, and suggests one of `fields` or of `more`. */
bool fail_unknown_key(struct reading *reading, const struct node *map, const struct node *entry,
                      const struct field *fields, struct text_list more);
/* `did you mean "x"?`. Where none is near, the first gives NULL and the second the whole choice. */
const char *suggest_nearest(struct arena *arena, const char *given, struct text_list choices);
const char *suggest(struct arena *arena, const char *given, struct text_list choices);
