#include "sensor/cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/output/format/format.h"
#include "sensor/output/sinks/sinks.h"

enum { MAX_THREADS = 256 };

/* As in deploy/systemd/agenttap.service. */
#define INSTALLED_CONFIG "/etc/agenttap/agenttap.yaml"
#define INSTALLED_STATE_DIR "/var/lib/agenttap"

struct option_tables {
    const struct cli_option *own, *common;
};

int cli_fail(enum exit_status status, const char *format, ...) {
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    log_line("%s", text);
    return (int)status;
}

void cli_print_record(enum format format, const json_t *record) {
    struct buffer line = {0};
    if (format_record(format, record, &line))
        puts(line.data);
    buffer_free(&line);
}

int cli_finish_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno == EPIPE) /* the reader has seen enough, as `head` does */
        return EXIT_FAILED;
    return cli_fail(EXIT_FAILED, "cannot write the output: %s", strerror(errno));
}

static const struct cli_option *find_in(const struct cli_option *option, const char *name,
                                        size_t length, bool by_letter) {
    for (; option && option->name; option++)
        if (by_letter ? option->letter == *name
                      : strlen(option->name) == length && memcmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static void print_options(const struct cli_option *option, const struct cli_option *hidden_by) {
    for (; option && option->name; option++) {
        if (find_in(hidden_by, option->name, strlen(option->name), false))
            continue;
        char letter[] = {'-', option->letter, ',', ' ', '\0'}, spelling[80];
        snprintf(spelling, sizeof spelling, "%s--%s %s", option->letter ? letter : "", option->name,
                 option->value ? option->value : "");
        printf("  %-27s %s\n", spelling, option->help);
    }
}

static _Noreturn void exit_with_help(const struct command *command, struct option_tables tables) {
    printf("Usage: agenttap %s %s\n\n%s\n\nOptions:\n", command->name, command->usage,
           command->summary);
    print_options(tables.own, NULL);
    print_options(tables.common, tables.own);
    exit(cli_finish_output(EXIT_DONE));
}

/* Returns how many words the option took. */
static int take_option(struct cli *cli, const struct command *command, struct option_tables tables,
                       char **words) {
    bool by_letter = words[0][1] != '-';
    const char *name = words[0] + (by_letter ? 1 : 2);
    size_t length = by_letter ? 1 : strcspn(name, "=");
    int shown = (int)(name + length - words[0]); /* a value may be a secret */
    const struct cli_option *option = find_in(tables.own, name, length, by_letter);
    if (!option)
        option = find_in(tables.common, name, length, by_letter);
    if (!option)
        exit(cli_fail(EXIT_USAGE, "unknown option %.*s; see 'agenttap %s --help'", shown, words[0],
                      command->name));
    const char *attached = name[length] ? name + length + !by_letter : NULL;
    if (option->flag) {
        if (attached)
            exit(cli_fail(EXIT_USAGE, "--%s takes no value", option->name));
        *option->flag = true;
        return 1;
    }
    const char *value = attached ? attached : words[1];
    if (!value)
        exit(cli_fail(EXIT_USAGE, "--%s needs a value: %s", option->name, option->value));
    if (option->list)
        ARENA_PUSH(&cli->arena, option->list->items, option->list->count, value);
    else
        *option->text = value;
    return attached ? 1 : 2;
}

static unsigned parse_threads(const char *text) {
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    if (*end || count < 1 || count > MAX_THREADS)
        exit(cli_fail(EXIT_USAGE, "--threads takes a number from 1 to %d, not \"%s\"", MAX_THREADS,
                      text));
    return (unsigned)count;
}

void cli_set(struct cli *cli, const char *key, const char *value) {
    if (value)
        ARENA_PUSH(&cli->arena, cli->sets.items, cli->sets.count,
                   arena_printf(&cli->arena, "%s=%s", key, value));
}

void cli_parse(struct cli *cli, const struct command *command, const struct cli_option *options,
               int argc, char **argv) {
    *cli = (struct cli){0};
    const char *redis = NULL, *threads = NULL, *format = NULL;
    bool help = false;
    const struct cli_option common[] = {
        {"config", 'c', "FILE", "the YAML configuration (default: $AGENTTAP_CONFIG)",
         .text = &cli->config_path},
        {"set", 0, "KEY=VALUE", "override a key; lists are comma-separated", .list = &cli->sets},
        {"rules", 0, "DIR", "add, replace or disable rules", .list = &cli->rule_folders},
        {"redis", 0, "URL", "the shared state", .text = &redis},
        {"threads", 0, "N", "packet threads", .text = &threads},
        {"format", 0, "FORMAT", "text, json, ocsf, ecs or cef", .text = &format},
        {"help", 'h', NULL, "show this help", .flag = &help},
        {0}};
    struct option_tables tables = {options, common};
    bool options_ended = false;
    for (int i = 1; i < argc;) {
        if (!options_ended && text_equal(argv[i], "--")) {
            options_ended = true;
            i++;
        } else if (!options_ended && argv[i][0] == '-' && argv[i][1]) {
            i += take_option(cli, command, tables, argv + i);
        } else {
            ARENA_PUSH(&cli->arena, cli->arguments.items, cli->arguments.count, argv[i++]);
        }
    }
    if (help)
        exit_with_help(command, tables);
    const char *from_environment = getenv("AGENTTAP_CONFIG");
    if (!cli->config_path && from_environment && *from_environment)
        cli->config_path = from_environment;
    cli->redis_given = redis != NULL;
    cli_set(cli, "redis.url", redis);
    cli->threads = threads ? parse_threads(threads) : 0;
    cli->format_given = format != NULL;
    if (format && !format_parse(format, &cli->format))
        exit(cli_fail(EXIT_USAGE, "unknown format \"%s\"; choose text, json, ocsf, ecs or cef",
                      format));
}

bool cli_wants_text_or_json(const struct cli *cli) {
    return cli->format == FORMAT_TEXT || cli->format == FORMAT_JSON;
}

void cli_default_to_installed_config(struct cli *cli) {
    if (!cli->config_path && access(INSTALLED_CONFIG, R_OK) == 0)
        cli->config_path = INSTALLED_CONFIG;
    cli->of_installed_sensor = text_equal(cli->config_path, INSTALLED_CONFIG);
}

bool cli_read_settings(const struct cli *cli, struct config **config, struct rules **rules,
                       struct error *error) {
    struct config *read = config_load(cli->config_path, cli->sets, error);
    bool valid = read && sinks_check_keys(read, error);
    *rules = valid ? rules_load(read, cli->rule_folders, error) : NULL;
    if (!*rules) {
        config_free(read);
        return false;
    }
    /* The service learns its folder from systemd, so its config need not name it. */
    if (cli->of_installed_sensor && !read->state_dir && access(INSTALLED_STATE_DIR, X_OK) == 0)
        read->state_dir = INSTALLED_STATE_DIR;
    *config = read;
    return true;
}

bool cli_load(struct cli *cli, struct error *error) {
    if (!cli_read_settings(cli, &cli->config, &cli->rules, error))
        return false;
    feed_formats_use(rules_feed_formats(cli->rules));
    return true;
}

const char *sensor_name(const struct config *config, struct arena *arena) {
    char host[HOST_NAME_MAX + 1] = {0};
    if (!config->sensor && gethostname(host, sizeof host) != 0)
        return "agenttap";
    return arena_strdup(arena, config->sensor ?: host);
}

void cli_free(struct cli *cli) {
    rules_free(cli->rules);
    config_free(cli->config);
    arena_free(&cli->arena);
}
