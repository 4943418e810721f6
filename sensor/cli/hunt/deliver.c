/* A hunt's results on stdout, in files, and at the sinks. */
#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/cli/hunt/hunt.h"
#include "sensor/output/report/report.h"
#include "sensor/output/sinks/sinks.h"

#define SINK_PATIENCE (10 * SECOND)

static void each_record(const struct results *results, const json_t *coverage,
                        bool (*take)(void *context, const json_t *record), void *context) {
    bool going = true;
    for (enum result_kind kind = 0; kind < RESULT_KINDS; kind++)
        for (size_t i = 0; going && i < results_count(results, kind); i++) {
            json_t *record = results_get(results, kind, i);
            going = take(context, record);
            json_decref(record);
        }
    if (going)
        take(context, coverage);
}

static bool print_record(void *context, const json_t *record) {
    const struct cli *cli = context;
    cli_print_record(cli->format, record);
    return !ferror(stdout);
}

static bool send_record(void *sinks, const json_t *record) {
    sinks_send(sinks, record); /* sinks_close() reports any that it could not take */
    return true;
}

static bool send_results(const struct hunt *hunt, const json_t *coverage, struct error *error) {
    const struct config *config = hunt->cli->config;
    struct sinks_setup setup = {.items = config->sinks,
                                .count = config->sink_count,
                                .stdout_format = hunt->cli->format,
                                .sensor = config->sensor,
                                .redis = &config->redis,
                                .patient = true};
    struct sinks *sinks = sinks_open(&setup, error);
    if (!sinks)
        return false;
    each_record(hunt->results, coverage, send_record, sinks);
    return sinks_close(sinks, SINK_PATIENCE, error);
}

static bool reaches_fail_on(const struct hunt *hunt) {
    if (!hunt->options.fails)
        return false;
    /* Sessions come by severity, and a benign one is no finding. */
    for (size_t i = 0; i < results_count(hunt->results, RESULT_SESSION); i++) {
        json_t *session = results_get(hunt->results, RESULT_SESSION, i);
        enum severity severity;
        bool reaches = severity_parse(record_text(session, "severity"), &severity) &&
                       severity >= hunt->options.fail_on;
        bool benign = text_equal(record_text(session, "verdict"), "benign");
        json_decref(session);
        if (!reaches || !benign)
            return reaches;
    }
    return false;
}

int hunt_deliver(struct hunt *hunt, const json_t *coverage) {
    const struct hunt_options *options = &hunt->options;
    if (hunt->cli->format == FORMAT_TEXT)
        report_text(stdout, hunt->results, coverage);
    else
        each_record(hunt->results, coverage, print_record, hunt->cli);
    int status = cli_finish_output(EXIT_DONE);
    struct error error;
    if (options->report && !report_html(options->report, hunt->cli->rules, hunt->results, coverage,
                                        &hunt->files, &error))
        status = cli_fail(EXIT_FAILED, "%s", error.text);
    if (options->evidence &&
        !report_evidence(options->evidence, hunt->results, &hunt->files, &error))
        status = cli_fail(EXIT_FAILED, "%s", error.text);
    if (options->send && !send_results(hunt, coverage, &error))
        status = cli_fail(EXIT_FAILED, "%s", error.text);
    if (status != EXIT_DONE)
        return status;
    if (reaches_fail_on(hunt))
        return EXIT_FINDING;
    bool incomplete = hunt->missing_feeds || replay_incomplete(hunt->replay) ||
                      sorted_feeds_incomplete(hunt->feeds);
    return incomplete ? EXIT_INCOMPLETE : EXIT_DONE;
}
