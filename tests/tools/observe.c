/* Prints every observation that a hunt would get from captures, then the counts, as JSON Lines.
 *   observe CONFIG THREADS CAPTURE... */
#include <stdio.h>
#include <stdlib.h>

#include "sensor/capture/replay.h"

static json_t *flag_names(uint32_t flags) {
    static const char *const names[] = {"answered",  "hidden", "lost", "tunnelled",
                                        "inference", "gaps",   "ended"};
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT(names); i++)
        if (flags & 1U << i)
            json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *describe(const struct observation *seen) {
    static const char *const kinds[] = {"presence",   "lease",    "lookup", "answer",
                                        "connection", "progress", "turn",   "statement"};
    json_t *record = record_new(kinds[seen->kind]);
    record_set(record, "time", json_integer(seen->time));
    record_set(record, "seen_at", json_integer(seen->seen_at));
    record_set_count(record, "record", seen->record);
    record_set(record, "client", json_ip(seen->client.ip));
    record_set_count(record, "client_port", seen->client.port);
    record_set(record, "server", json_ip(seen->server.ip));
    record_set(record, "protocol", json_text(protocol_name(seen->protocol)));
    record_set(record, "flags", flag_names(seen->flags));
    record_set(record, "name", json_text(seen->name));
    record_set(record, "ja4", json_text(seen->ja4));
    record_set_count(record, "bytes_out", seen->bytes_out);
    record_set_count(record, "bytes_in", seen->bytes_in);
    record_set_count(record, "lease_seconds", (uint64_t)(seen->lease_length / SECOND));
    record_set_count(record, "request_bytes", seen->turn.request_bytes);
    record_set_count(record, "reply_bytes", seen->turn.reply_bytes);
    record_set(record, "verb", json_text(seen->verb));
    record_set_count(record, "result", seen->result);
    return record;
}

static void print(json_t *record) {
    json_dumpf(record, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(record);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    struct error error;
    struct arena arena = {0};
    struct input_files files;
    struct text_list none = {0}, paths = {(const char **)argv + 3, (size_t)argc - 3};
    struct config *config = config_load(argv[1], none, &error);
    struct rules *rules = config ? rules_load(config, none, &error) : NULL;
    struct interest interest = {config, rules, .presence = true};
    struct replay *replay = NULL;
    if (rules && input_find(paths, &arena, &files, &error))
        replay = replay_open(&files, &interest, (unsigned)strtoul(argv[2], NULL, 10),
                             config->limits.memory, &error);
    if (!replay) {
        log_line("%s", error.text);
        return 1;
    }
    for (const struct observation *seen; (seen = replay_next(replay));)
        print(describe(seen));
    struct flow_stats stats = replay_stats(replay);
    print(flow_stats_json(&stats));
    replay_close(replay);
    rules_free(rules);
    config_free(config);
    arena_free(&arena);
    return 0;
}
