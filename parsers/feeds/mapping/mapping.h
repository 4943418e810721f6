/* A feed format that is described by data. sensor/policy/formats reads one from YAML, and
 * docs/formats.md explains it to users. Once built it is only read, by any number of threads. */
#pragma once
#include "parsers/feeds/decoder.h"
#include "parsers/feeds/mapping/paths.h"
#include "parsers/feeds/mapping/regex.h"
#include "parsers/feeds/mapping/targets.h"

/* A field of the record, which must fit one of the globs. */
struct mapping_test {
    const char *path;
    size_t slot;
    struct text_list globs;
    bool or_next; /* the test after it may pass in its place */
};

struct mapping_tests {
    struct mapping_test *items;
    size_t count;
};

struct text_pair {
    const char *from, *to;
};

struct text_pairs {
    struct text_pair *items;
    size_t count;
};

/* A piece of a template: plain text, or else the field in `slot`. */
struct mapping_term {
    const char *text;
    size_t slot;
};

enum mapping_encoding { WRITTEN_PLAIN, WRITTEN_BASE64, WRITTEN_PERCENT };

/* One way to get a value. The changes apply in the order in which they stand here. */
struct mapping_source {
    struct mapping_term *terms;
    size_t term_count;
    bool changes; /* whether any of the rest is set */
    enum mapping_encoding encoding;
    const struct regex *extract; /* keeps the first group */
    struct text_pairs replace;
    struct text_pairs values; /* a glob, and what stands for a text that fits it */
};

struct mapping_field {
    const struct target *target;
    struct mapping_source *sources; /* the first that gives a value counts */
    size_t source_count;
};

struct mapping_fields {
    struct mapping_field *items;
    size_t count;
};

/* What to do with the records that pass `when`, unless they pass `unless`. */
struct mapping_case {
    struct mapping_tests when, unless;
    const char *skip, *unreadable; /* a reason, in place of an event */
    enum event_kind kind;
    bool forked;
    int action;   /* an enum file_action or container_action */
    bool goes_on; /* later cases are tried too */
    /* One event for each item of this field, or for each match of `each` in its text. */
    const struct target *for_each;
    const struct regex *each;
    struct mapping_fields fields; /* with those that all cases share */
};

struct mapping {
    const char *name;
    /* For records that are lines of text: `line` or `columns` makes fields of one. */
    const struct regex *line;
    struct text_list columns;
    const char *separator; /* of the columns, or of the KEY=VALUE pairs in the group `pairs` */
    struct mapping_tests recognise;
    struct text_list empty; /* texts that mean no value */
    enum command_quoting quoting;
    struct mapping_case *cases;
    size_t case_count;
    struct path_index paths;
};

static inline bool mapping_reads_lines(const struct mapping *mapping) {
    return mapping->line || mapping->columns.count;
}

bool mapping_recognises(const struct mapping *mapping, const struct value *record);
/* Whether a table with these columns could hold its records. */
bool mapping_fits_header(const struct mapping *mapping, const struct value *headings);
/* The fields of a line that it recognises, or NULL. */
const struct value *mapping_cut_line(const struct mapping *mapping, const char *line,
                                     struct arena *arena);
void mapping_decode(const struct mapping *mapping, struct decoder *decoder,
                    const struct value *record);
