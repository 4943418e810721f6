#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "sensor/base/input/walk.h"
#include "sensor/cli/cli.h"
#include "sensor/output/format/words.h"
#include "sensor/output/sinks/rejected.h"
#include "sensor/store/open.h"

static bool is_configured(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->sink_count; i++)
        if (text_equal(config->sinks[i].name, name))
            return true;
    return false;
}

static int check_usage(const struct cli *cli) {
    if (!cli->config->sink_count)
        return cli_fail(EXIT_USAGE, "the configuration has no sinks; give the sensor's with -c");
    VIEW_EACH(name, cli->arguments)
        if (!is_configured(cli->config, *name))
            return cli_fail(EXIT_USAGE, "the configuration has no sink named \"%s\"", *name);
    if (!cli_wants_text_or_json(cli))
        return cli_fail(EXIT_USAGE, "resend prints text or json; each sink has its own format");
    return EXIT_DONE;
}

/* Each live command has a folder of its own below the state folder. An unreadable one is an error,
 * or records in it would pass for sent. */
static bool find_spools(struct cli *cli, const char *parent, struct text_list *spools,
                        struct error *error) {
    struct text_list names;
    if (!folder_names(AT_FDCWD, parent, "", &cli->arena, &names))
        return error_set(error, "cannot read %s: %s; give the sensor's --state-dir", parent,
                         strerror(errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *spool = arena_printf(&cli->arena, "%s/%s/spool", parent, names.items[i]);
        if (access(spool, F_OK) == 0)
            ARENA_PUSH(&cli->arena, spools->items, spools->count, spool);
        else if (errno == EACCES)
            return error_set(error, "cannot read %s; run this as the sensor's account", spool);
    }
    return spools->count ||
           error_set(error, "%s holds no spool; give the sensor's --state-dir", parent);
}

static void print(struct buffer *line) {
    puts(line->data);
    buffer_free(line);
}

static void print_note(const struct cli *cli, const char *sink, json_t *note) {
    struct buffer line = {0};
    char time[WORDS_SIZE];
    struct record_view record = view_record(json_object_get(note, "record"), NULL);
    record_set(note, "sink", json_text(sink));
    if (cli->format == FORMAT_JSON)
        record_dump(note, &line);
    else
        words_add(&line, "%s  %s  %s %s  %s", words_time(record_time(note, "time"), time), sink,
                  record.type ?: "?", record.id ?: "-", record_text(note, "cause") ?: "");
    print(&line);
}

static int list(const struct cli *cli, const struct sink_config *sink, struct text_list spools) {
    struct error error;
    json_t *notes = json_array();
    bool fine = true;
    VIEW_EACH(spool, spools)
        fine = fine && rejected_list(*spool, sink->name, notes, &error);
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_note(cli, sink->name, json_array_get(notes, i));
    json_decref(notes);
    return fine ? EXIT_DONE : cli_fail(EXIT_FAILED, "%s", error.text);
}

static void print_tally(const struct cli *cli, const char *sink, const struct resend_tally *tally) {
    struct buffer line = {0};
    if (cli->format == FORMAT_JSON) {
        json_t *record = record_new("resend");
        record_set(record, "sink", json_text(sink));
        record_set_count(record, "sent", tally->sent);
        record_set_count(record, "left", tally->left);
        record_set(record, "cause", json_text(tally->left ? tally->cause.text : NULL));
        record_dump(record, &line);
        json_decref(record);
    } else {
        words_add(&line, "%s: %" PRIu64 " sent, %" PRIu64 " still set aside%s%s", sink, tally->sent,
                  tally->left, tally->left ? ": " : "", tally->left ? tally->cause.text : "");
    }
    print(&line);
}

static int resend(struct cli *cli, const struct sink_config *sink, struct text_list spools) {
    const struct config *config = cli->config;
    struct sinks_setup setup = {.sensor = sensor_name(config, &cli->arena),
                                .redis = &config->redis};
    struct transport transport;
    struct resend_tally tally = {0};
    struct error error;
    if (!transport_open(sink, &setup, &transport, &error))
        return cli_fail(EXIT_USAGE, "%s", error.text);
    bool fine = true;
    VIEW_EACH(spool, spools)
        fine = fine && rejected_resend(*spool, sink->name, &transport, &tally, &error);
    transport_close(&transport);
    print_tally(cli, sink->name, &tally);
    if (!fine)
        return cli_fail(EXIT_FAILED, "%s", error.text);
    return tally.left ? EXIT_FAILED : EXIT_DONE;
}

static int each_sink(struct cli *cli, const char *state_dir, bool only_list) {
    const struct config *config = cli->config;
    struct text_list spools = {0};
    struct error error;
    const char *parent = state_dir ?: config->state_dir ?: default_state_dir(&cli->arena);
    if (!find_spools(cli, parent, &spools, &error))
        return cli_fail(EXIT_FAILED, "%s", error.text);
    int worst = EXIT_DONE;
    for (size_t i = 0; i < config->sink_count; i++) {
        const struct sink_config *sink = &config->sinks[i];
        if (cli->arguments.count && !list_has(cli->arguments, sink->name))
            continue;
        int status = only_list ? list(cli, sink, spools) : resend(cli, sink, spools);
        worst = MAX(worst, status);
    }
    return worst;
}

static int run(const struct command *command, int argc, char **argv) {
    const char *state_dir = NULL;
    bool only_list = false;
    const struct cli_option options[] = {
        {"state-dir", 0, "DIR", "the sensor's state folder", .text = &state_dir},
        {"list", 0, NULL, "show what is set aside and why, and send nothing", .flag = &only_list},
        {0}};
    struct cli cli;
    struct error error;
    cli_parse(&cli, command, options, argc, argv);
    cli_default_to_installed_config(&cli);
    int status =
        cli_load(&cli, &error) ? check_usage(&cli) : cli_fail(EXIT_USAGE, "%s", error.text);
    if (status == EXIT_DONE)
        status = each_sink(&cli, state_dir, only_list);
    cli_free(&cli);
    return cli_finish_output(status);
}

const struct command cmd_resend = {"resend", "[SINK...] [OPTION...]",
                                   "Send again the records that a sink's receiver refused.", run};
