/* The feed formats. A new one is a file in formats/ and a row in formats.c. */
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
    const struct feed_format *format;
    bool (*starts)(struct arena *arena, const char *line); /* whether the feed starts here */
    bool has_titles;                                       /* lines before that are no records */
    size_t state_size;                                     /* a zeroed state is a fresh one */
    /* The line has a NUL at its end and none inside, no CR at its end, and may be changed. */
    void (*take)(void *state, struct decoder *decoder, char *line, struct feed_position start);
    /* The rest may be NULL. */
    void (*idle)(void *state, struct decoder *decoder);
    void (*end)(void *state, struct decoder *decoder);
    /* Moves `position` back to the oldest record that is still waiting. */
    void (*hold_back)(const void *state, struct feed_position *position);
    void (*forget)(void *state); /* drops those records */
    void (*release)(void *state);
};

extern const struct feed_format ocsf_format, table_format, osquery_format, docker_events_format,
    podman_events_format, docker_inspect_format, falco_format, tetragon_format, sysmon_format,
    auditd_format, ecs_format, zeek_format, suricata_format;
extern const struct line_syntax csv_syntax, auditd_syntax, zeek_syntax;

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

const struct line_syntax *line_syntax_starting(struct decoder *decoder, const char *line);
/* Recognises, decodes and reports one record, or each record inside an envelope. */
void decode_tree(struct decoder *decoder, const struct value *record, struct feed_position start);
/* The same for a record whose format is known. */
void decode_as(struct decoder *decoder, const struct feed_format *format,
               const struct value *record, struct feed_position start);

bool table_has_column(const char *heading);        /* whether the flat tables have it */
bool is_windows_event(const struct value *record); /* Sysmon's or not, it is never plain ECS */
