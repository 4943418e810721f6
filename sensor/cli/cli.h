/* What the commands share. A command is one file, cmd_NAME.c, which the build finds by itself. */
#pragma once
#include "sensor/policy/rules/rules.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_INCOMPLETE, EXIT_FINDING };

struct command {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    int (*run)(const struct command *command, int argc, char **argv); /* argv[0] is the name */
};

extern const struct command *const commands[]; /* ends with NULL */

/* Set one of `flag`, `text` and `list`. A table ends with a NULL name. */
struct cli_option {
    const char *name; /* without dashes; takes the place of a common option of that name */
    char letter;
    const char *value; /* its name in the help, such as "FILE" */
    const char *help;
    bool *flag;
    const char **text;
    struct text_list *list; /* may be repeated */
};

struct cli {
    struct text_list arguments;
    const char *config_path;
    struct text_list sets; /* --redis is in here too, as redis.url */
    struct text_list rule_folders;
    bool redis_given;
    bool of_installed_sensor; /* see cli_default_to_installed_config() */
    unsigned threads;         /* 0 where not given */
    enum format format;
    bool format_given;
    struct config *config; /* these two after cli_load() */
    struct rules *rules;
    struct arena arena;
};

/* Reads the common options and `options`, which may be NULL. After --help or bad usage, it prints
 * and exits. */
void cli_parse(struct cli *cli, const struct command *command, const struct cli_option *options,
               int argc, char **argv);
bool cli_wants_text_or_json(const struct cli *cli); /* and no SIEM's format */
/* As --set KEY=VALUE, for an option that stands for a key of the config. Skips a NULL value. */
void cli_set(struct cli *cli, const char *key, const char *value);
/* Reads the config and rules that the options name, without putting them to use. On success the
 * caller owns both. */
MUST_USE bool cli_read_settings(const struct cli *cli, struct config **config, struct rules **rules,
                                struct error *error);
/* Reads them into `cli`, and has feeds read in the formats of those rules. Call it once. */
MUST_USE bool cli_load(struct cli *cli, struct error *error);
void cli_free(struct cli *cli);
/* The config's `sensor`, or else the machine's name. */
const char *sensor_name(const struct config *config, struct arena *arena);
/* Prints the message and returns `status`. */
int cli_fail(enum exit_status status, const char *format, ...) PRINTF_LIKE(2, 3);
/* On stdout. Prints nothing where the format has no form for the record's type. */
void cli_print_record(enum format format, const json_t *record);
/* Flushes stdout. Returns `status`, or EXIT_FAILED with a message if the output was lost. */
int cli_finish_output(int status);

/* For commands that work on the installed sensor's state: they take its config, and with that its
 * state folder. A hunt or a second sensor must not pick up its feeds and sinks unasked. Call it
 * before cli_load(). */
void cli_default_to_installed_config(struct cli *cli);
