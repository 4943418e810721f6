#include <stdio.h>
#include <sys/stat.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/cli/cli.h"
#include "sensor/endpoint/feeds/file.h"
#include "sensor/network/capture/live.h"
#include "sensor/network/capture/replay.h"
#include "sensor/service/doctor/checks.h"
#include "sensor/store/open.h"

struct visit {
    struct cli cli;
    struct text_list interfaces, feeds;
    const char *state_dir, *duration_text, *fail_on_text;
    nanos duration;
    enum diagnosis_status fail_on; /* DIAGNOSIS_OK for never */
    struct input_files files;
    size_t captures;
    bool incomplete;
    struct survey survey;
    struct sample sample;
    struct diagnoses diagnoses;
};

static bool read_options(struct visit *visit, struct error *error) {
    const char *level = visit->fail_on_text;
    visit->duration = 10 * SECOND;
    if (visit->duration_text &&
        (!duration_parse(visit->duration_text, &visit->duration) || visit->duration <= 0))
        return error_set(error, "--duration takes a time such as 30s or 5m");
    if (text_equal(level, "warning") || text_equal(level, "problem"))
        visit->fail_on = text_equal(level, "warning") ? DIAGNOSIS_WARNING : DIAGNOSIS_PROBLEM;
    else if (level)
        return error_set(error, "--fail-on takes warning or problem");
    return cli_wants_text_or_json(&visit->cli) ||
           error_set(error, "doctor prints only text or json");
}

static bool load_config(struct visit *visit, struct error *error) {
    struct cli *cli = &visit->cli;
    cli_default_to_installed_config(cli);
    cli_set(cli, "state_dir", visit->state_dir);
    if (!cli_load(cli, error))
        return false;
    if (!cli->config->state_dir && cli->of_installed_sensor)
        cli->config->state_dir = default_state_dir(&cli->arena);
    return true;
}

static void add_configured_feed(struct visit *visit, const struct feed_config *feed) {
    struct arena *arena = &visit->cli.arena;
    struct input_files found;
    struct error error;
    struct stat status;
    /* What is taken from a pipe would be lost to the sensor that reads it. */
    if (text_equal(feed->path, "-") ||
        (stat(feed->path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
        diagnose(&visit->diagnoses,
                 (struct diagnosis){"feed", DIAGNOSIS_NOTE, .subject = feed->path},
                 "%s is a stream, and was left unread.", feed->path);
        return;
    }
    if (!input_find((struct text_list){(const char *[]){feed->path}, 1}, arena, &found, &error)) {
        diagnose(&visit->diagnoses,
                 (struct diagnosis){"feed", DIAGNOSIS_PROBLEM, feed->path,
                                    .fix = "Correct its path under feeds, or start its tool."},
                 "A configured feed cannot be read: %s.", error.text);
        return;
    }
    for (size_t i = 0; i < found.count; i++)
        ARENA_PUSH(arena, visit->files.items, visit->files.count, found.items[i]);
}

static bool find_inputs(struct visit *visit, struct error *error) {
    struct cli *cli = &visit->cli;
    const struct config *config = cli->config;
    struct input_files named = {0};
    for (size_t i = 0; i < visit->feeds.count; i++)
        ARENA_PUSH(&cli->arena, cli->arguments.items, cli->arguments.count, visit->feeds.items[i]);
    if (cli->arguments.count && !input_find(cli->arguments, &cli->arena, &named, error))
        return false;
    for (size_t i = 0; i < named.count; i++) {
        visit->captures += named.items[i].capture;
        ARENA_PUSH(&cli->arena, visit->files.items, visit->files.count, named.items[i]);
    }
    if (visit->captures && visit->interfaces.count)
        return error_set(error, "give either -i or capture files, not both");
    for (size_t i = 0; named.count == visit->captures && i < config->feed_count; i++)
        add_configured_feed(visit, &config->feeds[i]);
    feed_files_configure(&visit->files, config);
    if (!visit->captures && !visit->interfaces.count)
        visit->interfaces = config->capture.interfaces;
    return named.count || visit->interfaces.count || config->feed_count || config->sink_count ||
           store_is_redis(config) || config->state_dir ||
           error_set(error,
                     "there is nothing to examine; give -i IFACE, a capture, a feed or --config");
}

static bool sample_files(struct visit *visit, const struct interest *interest,
                         struct error *error) {
    struct replay *replay = replay_open(&visit->files, interest, visit->cli.threads,
                                        visit->cli.config->limits.memory, error);
    if (!replay)
        return false;
    for (const struct observation *seen; (seen = replay_next(replay));)
        survey_observe(&visit->survey, seen);
    visit->sample.flows = replay_stats(replay);
    visit->incomplete |= replay_incomplete(replay);
    replay_close(replay);
    return true;
}

static bool sample_interfaces(struct visit *visit, const struct interest *interest,
                              struct error *error) {
    struct capture_sample live;
    log_line("listening for %s", duration_words(visit->duration, &visit->cli.arena));
    if (!capture_sample(visit->interfaces, interest, visit->duration, survey_observe,
                        &visit->survey, &live, error))
        return false;
    visit->sample = (struct sample){live.flows, live.dropped, .now = clock_wall()};
    return true;
}

static bool examine(struct visit *visit, struct error *error) {
    struct interest interest = {visit->cli.config, visit->cli.rules, .every_name = true,
                                .every_connection = true, .presence = true};
    visit->survey = (struct survey){.config = interest.config, .rules = interest.rules};
    bool has_traffic = visit->captures || visit->interfaces.count;
    if (has_traffic &&
        !(visit->captures ? sample_files : sample_interfaces)(visit, &interest, error))
        return false;
    json_t *feeds = json_array();
    struct feed_file_hooks hooks = {.emit = survey_event, .context = &visit->survey};
    for (size_t i = 0; i < visit->files.count; i++)
        if (!visit->files.items[i].capture)
            visit->incomplete |= !feed_file_read(&visit->files.items[i], &hooks, feeds);
    visit->sample.feeds = feeds;
    if (has_traffic) {
        check_span(&visit->diagnoses, &visit->sample, &visit->survey);
        check_middlemen(&visit->diagnoses, &visit->survey);
    }
    check_feeds(&visit->diagnoses, &visit->sample, &visit->survey);
    check_services(&visit->diagnoses, visit->cli.config);
    json_decref(feeds);
    return true;
}

static int print_diagnoses(const struct visit *visit) {
    struct buffer text = {0};
    diagnoses_write(&visit->diagnoses, visit->cli.format, &text);
    fputs(text.data ?: "", stdout);
    buffer_free(&text);
    if (visit->fail_on != DIAGNOSIS_OK && diagnoses_worst(&visit->diagnoses) >= visit->fail_on)
        return cli_finish_output(EXIT_FINDING);
    return cli_finish_output(visit->incomplete ? EXIT_INCOMPLETE : EXIT_DONE);
}

static int run(const struct command *command, int argc, char **argv) {
    struct visit visit = {0};
    const struct cli_option options[] = {
        {"interface", 'i', "IFACE", "listen on this interface", .list = &visit.interfaces},
        {"duration", 0, "TIME", "how long to listen (default 10s)", .text = &visit.duration_text},
        {"feed", 0, "PATH", "an endpoint feed, as for watch", .list = &visit.feeds},
        {"state-dir", 0, "DIR", "the state folder of a sensor without Redis",
         .text = &visit.state_dir},
        {"fail-on", 0, "STATUS", "exit with 4 on a warning or a problem",
         .text = &visit.fail_on_text},
        {0}};
    struct error error;
    cli_parse(&visit.cli, command, options, argc, argv);
    int status;
    if (!read_options(&visit, &error) || !load_config(&visit, &error) ||
        !find_inputs(&visit, &error))
        status = cli_fail(EXIT_USAGE, "%s", error.text);
    else if (!examine(&visit, &error))
        status = cli_fail(EXIT_FAILED, "%s", error.text);
    else
        status = print_diagnoses(&visit);
    survey_free(&visit.survey);
    arena_free(&visit.diagnoses.arena);
    cli_free(&visit.cli);
    return status;
}

const struct command cmd_doctor = {
    "doctor", "[OPTION...] [-i IFACE | CAPTURE...] [FEED...]",
    "Say what is wrong with a span, its feeds, the sensors, Redis and the sinks.", run};
