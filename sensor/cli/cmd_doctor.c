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

struct doctor {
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

static bool read_options(struct doctor *doctor, struct error *error) {
    const char *level = doctor->fail_on_text;
    doctor->duration = 10 * SECOND;
    if (doctor->duration_text &&
        (!duration_parse(doctor->duration_text, &doctor->duration) || doctor->duration <= 0))
        return error_set(error, "--duration takes a time such as 30s or 5m");
    if (text_equal(level, "warning") || text_equal(level, "problem"))
        doctor->fail_on = text_equal(level, "warning") ? DIAGNOSIS_WARNING : DIAGNOSIS_PROBLEM;
    else if (level)
        return error_set(error, "--fail-on takes warning or problem");
    return cli_wants_text_or_json(&doctor->cli) ||
           error_set(error, "doctor prints only text or json");
}

static bool load_config(struct doctor *doctor, struct error *error) {
    struct cli *cli = &doctor->cli;
    cli_default_to_installed_config(cli);
    cli_set(cli, "state_dir", doctor->state_dir);
    if (!cli_load(cli, error))
        return false;
    if (!cli->config->state_dir && cli->of_installed_sensor)
        cli->config->state_dir = default_state_dir(&cli->arena);
    return true;
}

static void add_configured_feed(struct doctor *doctor, const struct feed_config *feed) {
    struct arena *arena = &doctor->cli.arena;
    struct input_files found;
    struct error error;
    struct stat status;
    /* What is taken from a pipe would be lost to the sensor that reads it. */
    if (text_equal(feed->path, "-") ||
        (stat(feed->path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
        diagnose(&doctor->diagnoses,
                 (struct diagnosis){"feed", DIAGNOSIS_NOTE, .subject = feed->path},
                 "%s is a stream, and was left unread.", feed->path);
        return;
    }
    if (!input_find((struct text_list){(const char *[]){feed->path}, 1}, arena, &found, &error)) {
        diagnose(&doctor->diagnoses,
                 (struct diagnosis){"feed", DIAGNOSIS_PROBLEM, feed->path,
                                    .fix = "Correct its path under feeds, or start its tool."},
                 "A configured feed cannot be read: %s.", error.text);
        return;
    }
    for (size_t i = 0; i < found.count; i++)
        ARENA_PUSH(arena, doctor->files.items, doctor->files.count, found.items[i]);
}

static bool find_inputs(struct doctor *doctor, struct error *error) {
    struct cli *cli = &doctor->cli;
    const struct config *config = cli->config;
    struct input_files named = {0};
    list_add_all(&cli->arguments, doctor->feeds, &cli->arena);
    if (cli->arguments.count && !input_find(cli->arguments, &cli->arena, &named, error))
        return false;
    for (size_t i = 0; i < named.count; i++) {
        doctor->captures += named.items[i].capture;
        ARENA_PUSH(&cli->arena, doctor->files.items, doctor->files.count, named.items[i]);
    }
    if (doctor->captures && doctor->interfaces.count)
        return error_set(error, "give either -i or capture files, not both");
    for (size_t i = 0; named.count == doctor->captures && i < config->feed_count; i++)
        add_configured_feed(doctor, &config->feeds[i]);
    feed_files_configure(&doctor->files, config);
    if (!doctor->captures && !doctor->interfaces.count)
        doctor->interfaces = config->capture.interfaces;
    return named.count || doctor->interfaces.count || config->feed_count || config->sink_count ||
           store_is_redis(config) || config->state_dir ||
           error_set(error,
                     "there is nothing to examine; give -i IFACE, a capture, a feed or --config");
}

static bool sample_files(struct doctor *doctor, const struct interest *interest,
                         struct error *error) {
    struct replay *replay = replay_open(&doctor->files, interest, doctor->cli.threads,
                                        doctor->cli.config->limits.memory, error);
    if (!replay)
        return false;
    for (const struct observation *seen; (seen = replay_next(replay));)
        survey_observe(&doctor->survey, seen);
    doctor->sample.flows = replay_stats(replay);
    doctor->incomplete |= replay_incomplete(replay);
    replay_close(replay);
    return true;
}

static bool sample_interfaces(struct doctor *doctor, const struct interest *interest,
                              struct error *error) {
    struct capture_sample live;
    log_line("listening for %s", duration_words(doctor->duration, &doctor->cli.arena));
    if (!capture_sample(doctor->interfaces, interest, doctor->duration, survey_observe,
                        &doctor->survey, &live, error))
        return false;
    doctor->sample = (struct sample){live.flows, live.dropped, .now = clock_wall()};
    return true;
}

static bool examine(struct doctor *doctor, struct error *error) {
    struct interest interest = {doctor->cli.config, doctor->cli.rules, .every_name = true,
                                .every_connection = true, .presence = true};
    doctor->survey = (struct survey){.config = interest.config, .rules = interest.rules};
    bool has_traffic = doctor->captures || doctor->interfaces.count;
    if (has_traffic &&
        !(doctor->captures ? sample_files : sample_interfaces)(doctor, &interest, error))
        return false;
    json_t *feeds = json_array();
    struct feed_file_hooks hooks = {.emit = survey_event, .context = &doctor->survey};
    for (size_t i = 0; i < doctor->files.count; i++)
        if (!doctor->files.items[i].capture)
            doctor->incomplete |= !feed_file_read(&doctor->files.items[i], &hooks, feeds);
    doctor->sample.feeds = feeds;
    if (has_traffic) {
        check_span(&doctor->diagnoses, &doctor->sample, &doctor->survey);
        check_middlemen(&doctor->diagnoses, &doctor->survey);
    }
    check_feeds(&doctor->diagnoses, &doctor->sample, &doctor->survey);
    check_services(&doctor->diagnoses, doctor->cli.config);
    json_decref(feeds);
    return true;
}

static int print_diagnoses(const struct doctor *doctor) {
    struct buffer text = {0};
    diagnoses_write(&doctor->diagnoses, doctor->cli.format, &text);
    fputs(text.data ?: "", stdout);
    buffer_free(&text);
    if (doctor->fail_on != DIAGNOSIS_OK && diagnoses_worst(&doctor->diagnoses) >= doctor->fail_on)
        return cli_finish_output(EXIT_FINDING);
    return cli_finish_output(doctor->incomplete ? EXIT_INCOMPLETE : EXIT_DONE);
}

static int run(const struct command *command, int argc, char **argv) {
    struct doctor doctor = {0};
    const struct cli_option options[] = {
        {"interface", 'i', "IFACE", "listen on this interface", .list = &doctor.interfaces},
        {"duration", 0, "TIME", "how long to listen (default 10s)", .text = &doctor.duration_text},
        {"feed", 0, "PATH", "an endpoint feed, as for watch", .list = &doctor.feeds},
        {"state-dir", 0, "DIR", "the state folder of a sensor without Redis",
         .text = &doctor.state_dir},
        {"fail-on", 0, "STATUS", "exit with 4 on a warning or a problem",
         .text = &doctor.fail_on_text},
        {0}};
    struct error error;
    cli_parse(&doctor.cli, command, options, argc, argv);
    int status;
    if (!read_options(&doctor, &error) || !load_config(&doctor, &error) ||
        !find_inputs(&doctor, &error))
        status = cli_fail(EXIT_USAGE, "%s", error.text);
    else if (!examine(&doctor, &error))
        status = cli_fail(EXIT_FAILED, "%s", error.text);
    else
        status = print_diagnoses(&doctor);
    survey_free(&doctor.survey);
    arena_free(&doctor.diagnoses.arena);
    cli_free(&doctor.cli);
    return status;
}

const struct command cmd_doctor = {
    "doctor", "[OPTION...] [-i IFACE | CAPTURE...] [FEED...]",
    "Say what is wrong with a span, its feeds, the sensors, Redis and the sinks.", run};
