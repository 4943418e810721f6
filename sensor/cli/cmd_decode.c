#include <stdio.h>

#include "parsers/wire/community_id.h"
#include "sensor/cli/cli.h"
#include "sensor/cli/decode_events.h"
#include "sensor/network/capture/replay.h"

static void add_answers(json_t *record, const struct observation *answer) {
    json_t *addresses = json_array(), *aliases = json_array();
    for (size_t i = 0; i < answer->answer_count; i++)
        json_array_append_new(addresses, json_ip(answer->answers[i]));
    for (size_t i = 0; i < answer->alias_count; i++)
        json_array_append_new(aliases, json_text(answer->aliases[i]));
    record_set(record, "answers", addresses);
    record_set(record, "aliases", aliases);
}

/* An alias of a provider's name is that provider's. */
static void add_provider(json_t *record, const struct rules *rules,
                         const struct observation *observation) {
    const struct provider_name *known =
        rules_provider(rules, observation->name, strlen(observation->name));
    for (size_t i = 0; !known && i < observation->alias_count; i++)
        known = rules_provider(rules, observation->aliases[i], strlen(observation->aliases[i]));
    if (known) {
        record_set(record, "provider", json_text(known->provider));
        record_set(record, "kind", json_text(name_kind_name(known->kind)));
    }
}

static json_t *describe(const struct rules *rules, const struct observation *observation) {
    char id[COMMUNITY_ID_SIZE];
    community_id(observation->transport, observation->client, observation->server, id);
    json_t *record = json_object();
    record_set(record, "time", json_time(observation->time));
    record_set(record, "protocol", json_text(protocol_name(observation->protocol)));
    record_set(record, "name", json_text(observation->name));
    record_set(record, "client_ip", json_ip(observation->client.ip));
    record_set_count(record, "client_port", observation->client.port);
    record_set(record, "server_ip", json_ip(observation->server.ip));
    record_set_count(record, "server_port", observation->server.port);
    record_set(record, "community_id", json_text(id));
    record_set_known(record, "ja4", json_text(observation->ja4));
    record_set_known(record, "alpn", json_text(observation->alpn));
    if (observation->flags & FLOW_OFFERS_ECH)
        record_set(record, "ech", json_true());
    if (observation->flags & FLOW_NAME_HIDDEN)
        record_set(record, "cover_name", json_true());
    if (observation->kind == OBSERVED_ANSWER)
        add_answers(record, observation);
    add_provider(record, rules, observation);
    record_set(record, "source", json_text(observation->source));
    record_set_count(record, "record", observation->record);
    return record;
}

static void print_names(struct replay *replay, const struct rules *rules) {
    for (const struct observation *seen; !ferror(stdout) && (seen = replay_next(replay));) {
        if (!seen->name || seen->kind == OBSERVED_LEASE)
            continue;
        json_t *record = describe(rules, seen);
        cli_print_record(FORMAT_JSON, record);
        json_decref(record);
    }
}

static const char *why_not_a_capture(const struct input_file *file, struct error *error) {
    struct input *input = file->open ? file->open : input_open(file->path, error);
    if (!input)
        return error->text;
    uint8_t byte;
    ssize_t got = input_read(input, &byte, 1, error);
    input_close(input);
    if (got < 0)
        return error->text;
    return got ? "not a pcap or pcapng file" : "the file is empty";
}

/* Returns how many captures there are. Other files in a folder are only mentioned. */
static size_t check_inputs(const struct input_files *files, bool *incomplete) {
    size_t captures = 0;
    for (size_t i = 0; i < files->count; i++) {
        const struct input_file *file = &files->items[i];
        struct error error;
        captures += file->capture;
        if (file->capture)
            continue;
        const char *cause = why_not_a_capture(file, &error);
        log_line("%s: skipped: %s", file->path, cause);
        *incomplete |= !file->from_folder || cause == error.text;
    }
    return captures;
}

static int decode_captures(struct cli *cli) {
    struct error error;
    struct input_files files;
    bool incomplete = false;
    if (!input_find(cli->arguments, &cli->arena, &files, &error))
        return cli_fail(EXIT_USAGE, "%s", error.text);
    if (check_inputs(&files, &incomplete) == 0)
        return cli_fail(EXIT_FAILED, "found no capture to decode; for a feed, add --events");
    struct interest interest = {cli->config, cli->rules, .every_name = true};
    struct replay *replay =
        replay_open(&files, &interest, cli->threads, cli->config->limits.memory, &error);
    if (!replay)
        return cli_fail(EXIT_FAILED, "%s", error.text);
    print_names(replay, cli->rules);
    int status = cli_finish_output(EXIT_DONE);
    if (status == EXIT_DONE && (incomplete || replay_incomplete(replay)))
        status = EXIT_INCOMPLETE;
    replay_close(replay);
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    bool events = false;
    const struct cli_option options[] = {
        {"events", 0, NULL, "read feeds, and print what was understood of them", .flag = &events},
        {0}};
    struct cli cli;
    struct error error;
    cli_parse(&cli, command, options, argc, argv);
    int status;
    if (cli.arguments.count == 0)
        status = cli_fail(EXIT_USAGE, "name a file or a folder, or - for stdin");
    else if (cli.format_given && cli.format != FORMAT_JSON)
        status = cli_fail(EXIT_USAGE, "decode prints only JSON Lines; leave out --format");
    else if (!cli_load(&cli, &error))
        status = cli_fail(EXIT_USAGE, "%s", error.text);
    else
        status = events ? decode_events(&cli) : decode_captures(&cli);
    cli_free(&cli);
    return status;
}

const struct command cmd_decode = {"decode", "[OPTION...] CAPTURE...",
                                   "Print every name on the wire, as JSON Lines.", run};
