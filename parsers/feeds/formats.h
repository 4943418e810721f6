/* The feed formats. Most are mappings in the rules. One that needs C is a file in formats/ and a
 * row in formats.c. */
#pragma once
#include "parsers/feeds/command_line.h"
#include "parsers/feeds/decoder.h"
#include "parsers/feeds/fields.h"

/* A format whose records are value trees. No two formats recognise the same record. */
struct feed_format {
    const char *name;
    bool (*recognise)(const struct value *record); /* NULL where only a line syntax leads here */
    void (*decode)(struct decoder *decoder, const struct value *record);
};

/* A way to write records as lines, where a line depends on those before it. */
struct line_syntax {
    bool has_titles;   /* lines before the header are titles, and no damage */
    size_t state_size; /* a zeroed state is a fresh one */
    /* The line has a NUL at its end and none inside, no CR at its end, and may be changed. */
    void (*take)(void *state, struct decoder *decoder, char *line, struct feed_position start);
    /* The rest may be NULL. */
    /* Finishes the records that are still waiting. More lines may follow. */
    void (*end)(void *state, struct decoder *decoder);
    /* Moves `position` back to the oldest record that is still waiting. */
    void (*hold_back)(const void *state, struct feed_position *position);
    void (*forget)(void *state); /* drops those records */
    void (*release)(void *state);
};

extern const struct feed_format ocsf_format, table_format, osquery_format, docker_events_format,
    docker_inspect_format, falco_format, tetragon_format, sysmon_format, windows_security_format,
    auditd_format, ecs_format, suricata_format;
extern const struct line_syntax csv_syntax, auditd_syntax, zeek_syntax;
#define ZEEK_FORMAT "zeek" /* the mapping that reads the rows of zeek_syntax */

/* A tool's word for an action on a file. A table of them ends with a NULL word. */
struct file_word {
    const char *word;
    enum file_action action;
};
/* The first row whose word `value` is or lists, or NULL. */
const struct file_word *file_word_in(const struct file_word *words, const struct value *value);

#define SKIPPED_FILE_ACTION "a file activity that is no read, write, rename or deletion"
#define SKIPPED_PROCESS_ACTION "a process activity that is no launch or exit"
#define SKIPPED_CONTAINER_ACTION "a container activity that is no creation, start or stop"
#define SKIPPED_SOCKET "an inbound, listening or local socket"
#define SKIPPED_FAILURE "an operation that failed"
#define SKIPPED_DHCP "a DHCP message that grants no address to a named host"

/* The syntax whose header this line is, or NULL. Audit lines have none: unwrap/ finds them. */
const struct line_syntax *line_syntax_starting(struct decoder *decoder, const char *line);
/* Whether the feed's configuration lets it hold this format. */
bool format_is_allowed(const struct decoder *decoder, const char *name);
/* Decodes and reports a record whose format is known. */
void decode_as(struct decoder *decoder, const struct feed_format *format,
               const struct value *record, struct feed_position start);
/* The same with a mapping, which the catalog must have. */
void decode_named(struct decoder *decoder, const char *name, const struct value *record,
                  struct feed_position start);

/* Each of these decodes and reports a record, or gives false where its formats do not take it. */
/* The operator's own mappings, and then the format of the last record. */
bool decode_expected(struct decoder *decoder, const struct value *record,
                     const struct wrapping *at);
/* The formats in C. Sets `declined` where one knew the record and did not take it. */
bool decode_in_c(struct decoder *decoder, const struct value *record, const struct wrapping *at,
                 bool *declined);
/* The built-in mappings. With `expect_more`, the one that fits is tried first from now on. */
bool decode_mapped(struct decoder *decoder, const struct value *record, const struct wrapping *at,
                   bool expect_more);
/* The mappings of lines of text. */
bool decode_line(struct decoder *decoder, const char *line, const struct wrapping *at);
bool line_is_mapped(struct decoder *decoder, const char *line);

/* Whether a table with these columns could hold some format's records. */
bool headings_are_known(const struct decoder *decoder, const struct value *headings);
bool csv_is_header(struct decoder *decoder, const char *line);
bool zeek_is_header(const char *line);
bool table_has_column(const char *heading);        /* whether the flat tables have it */
bool is_windows_event(const struct value *record); /* Sysmon's or not, it is never plain ECS */
