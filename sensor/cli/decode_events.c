#include "sensor/cli/decode_events.h"

#include <stdio.h>

#include "sensor/endpoint/feeds/describe.h"
#include "sensor/endpoint/feeds/file.h"

struct printing {
    const struct rules *rules;
    struct arena arena;
};

static void print_event(void *context, const struct event *event) {
    struct printing *printing = context;
    json_t *record = event_describe(event, printing->rules, &printing->arena);
    cli_print_record(FORMAT_JSON, record);
    json_decref(record);
    arena_reset(&printing->arena);
}

static bool output_is_open(void *context, uint64_t bytes) {
    (void)context;
    (void)bytes;
    return !ferror(stdout);
}

int decode_events(struct cli *cli) {
    struct input_files files;
    struct error error;
    if (!input_find(cli->arguments, &cli->arena, &files, &error))
        return cli_fail(EXIT_USAGE, "%s", error.text);
    feed_files_configure(&files, cli->config);
    struct printing printing = {.rules = cli->rules};
    const struct feed_file_hooks hooks = {print_event, output_is_open, &printing};
    json_t *inputs = json_array();
    bool whole = true;
    for (size_t i = 0; i < files.count; i++) {
        const struct input_file *file = &files.items[i];
        if (!file->capture) {
            whole &= feed_file_read(file, &hooks, inputs);
            continue;
        }
        log_line("%s: skipped: a capture; decode it without --events", file->path);
        input_close(file->open);
        whole &= file->from_folder;
    }
    bool any_feed = false;
    for (size_t i = 0; i < json_array_size(inputs); i++)
        any_feed |= record_text(json_array_get(inputs, i), "format") != NULL;
    json_t *coverage = record_new("coverage");
    record_set(coverage, "inputs", inputs);
    cli_print_record(FORMAT_JSON, coverage);
    json_decref(coverage);
    arena_free(&printing.arena);
    if (!any_feed)
        return cli_finish_output(cli_fail(EXIT_FAILED, "no feed could be read"));
    return cli_finish_output(whole ? EXIT_DONE : EXIT_INCOMPLETE);
}
