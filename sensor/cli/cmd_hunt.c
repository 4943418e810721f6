#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "parsers/base/timestamp.h"
#include "sensor/base/input/walk.h"
#include "sensor/cli/hunt/hunt.h"
#include "sensor/endpoint/feeds/file.h"
#include "sensor/output/sinks/sinks.h"

static bool parse_bound(const char *option, const char *text, nanos *out, struct error *error) {
    enum time_status status = text ? time_parse(text, strlen(text), out) : TIME_OK;
    return status == TIME_OK ||
           error_set(
               error, "%s \"%s\" %s; write it as 2026-10-05 or 2026-10-05T09:00:00Z", option, text,
               status == TIME_AMBIGUOUS ? "could be either day or month first" : "is not a time");
}

static bool parse_options(struct hunt_options *options, const char *since, const char *until,
                          const char *fail_on, struct error *error) {
    options->until = TIME_NEVER;
    if (!parse_bound("--since", since, &options->since, error) ||
        !parse_bound("--until", until, &options->until, error))
        return false;
    if (until && time_is_bare_date(until, options->until))
        options->until += DAY - 1;
    if (options->since > options->until)
        return error_set(error, "--until is before --since");
    options->fails = fail_on != NULL;
    return !fail_on || severity_parse(fail_on, &options->fail_on) ||
           error_set(error,
                     "--fail-on \"%s\" is no severity; choose info, low, medium, high or critical",
                     fail_on);
}

/* Before the hunt, which may take hours. */
static bool check_destinations(struct hunt *hunt, struct error *error) {
    const struct hunt_options *options = &hunt->options;
    if (options->temp_dir && access(options->temp_dir, W_OK | X_OK) != 0)
        return error_set(error, "--temp-dir %s: %s", options->temp_dir, strerror(errno));
    if (options->report && access(options->report, W_OK) != 0 &&
        access(dirname(arena_strdup(&hunt->cli->arena, options->report)), W_OK) != 0)
        return error_set(error, "--report %s: %s", options->report, strerror(errno));
    struct text_list names;
    if (options->evidence &&
        folder_names(AT_FDCWD, options->evidence, "", &hunt->cli->arena, &names) && names.count)
        return error_set(error, "--evidence %s: the folder is not empty; name a new one",
                         options->evidence);
    if (options->send && !hunt->cli->config->sink_count)
        return error_set(error, "--send needs `sinks` in the configuration");
    return !options->send || sinks_check(hunt->cli->config, error);
}

/* The config's feeds are hunted too. */
static bool find_inputs(struct hunt *hunt, struct error *error) {
    struct cli *cli = hunt->cli;
    const struct config *config = cli->config;
    struct text_list paths = cli->arguments;
    for (size_t i = 0; i < config->feed_count; i++) {
        const char *path = config->feeds[i].path;
        if (access(path, R_OK) == 0) {
            ARENA_PUSH(&cli->arena, paths.items, paths.count, path);
        } else {
            log_line("%s: this configured feed is left out: %s", path, strerror(errno));
            hunt->missing_feeds++;
        }
    }
    if (paths.count == 0)
        return error_set(error, "name a PATH: a capture, a feed, a folder of both, or - for stdin");
    if (!input_find(paths, &cli->arena, &hunt->files, error))
        return false;
    feed_files_configure(&hunt->files, config);
    return true;
}

static int run_hunt(struct hunt *hunt) {
    if (!hunt_run(hunt))
        return cli_fail(EXIT_FAILED, "%s", hunt->error.text);
    if (!replay_stats(hunt->replay).packets && !sorted_feeds_count(hunt->feeds))
        return cli_fail(EXIT_FAILED,
                        "nothing was hunted: the input gave no packet and no usable feed record");
    json_t *coverage = hunt_coverage(hunt);
    int status = hunt_deliver(hunt, coverage);
    json_decref(coverage);
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    struct cli cli;
    struct hunt hunt = {.cli = &cli};
    const char *since = NULL, *until = NULL, *fail_on = NULL;
    const struct cli_option options[] = {
        {"since", 0, "TIME", "leave out what happened before", .text = &since},
        {"until", 0, "TIME", "leave out what happened after", .text = &until},
        {"report", 0, "FILE", "also write a self-contained HTML page",
         .text = &hunt.options.report},
        {"evidence", 0, "DIR", "also write the cited packets and records, raw",
         .text = &hunt.options.evidence},
        {"send", 0, NULL, "also send the results to the configured sinks",
         .flag = &hunt.options.send},
        {"fail-on", 0, "SEVERITY", "exit with 4 if a finding reaches it", .text = &fail_on},
        {"temp-dir", 0, "DIR", "where to sort what outgrows memory",
         .text = &hunt.options.temp_dir},
        {0}};
    cli_parse(&cli, command, options, argc, argv);
    struct error error;
    bool ready = parse_options(&hunt.options, since, until, fail_on, &error) &&
                 cli_load(&cli, &error) && check_destinations(&hunt, &error) &&
                 find_inputs(&hunt, &error);
    int status = ready ? run_hunt(&hunt) : cli_fail(EXIT_USAGE, "%s", error.text);
    hunt_release(&hunt);
    cli_free(&cli);
    return status;
}

const struct command cmd_hunt = {"hunt", "[OPTION...] PATH...",
                                 "Find coding agents in captures, feeds and folders of both.", run};
