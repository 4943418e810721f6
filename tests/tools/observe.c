/* Prints every observation that a hunt would get from captures, then the counts, as JSON Lines.
 *   observe CONFIG THREADS CAPTURE...
 *   observe CONFIG lag=MILLISECONDS CAPTURE
 * The second form runs each Ethernet frame through the kernel's filter, without sending it, and
 * reads those that pass after that lag, as from a ring. `lag=none` leaves the filter out, and
 * $FILTER_BYTES sets the size of its table. */
#include <linux/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/network/capture/file.h"
#include "sensor/network/capture/kernel_filter.h"
#include "sensor/network/capture/replay.h"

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
    static const char *const kinds[] = {"presence", "lease", "lookup",    "answer", "connection",
                                        "progress", "turn",  "statement", "name"};
    json_t *record = record_new(kinds[seen->kind]);
    record_set(record, "time", json_integer(seen->time));
    record_set(record, "seen_at", json_integer(seen->seen_at));
    record_set(record, "flow_start", json_integer(seen->flow_start));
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

static void print_observation(void *context, const struct observation *seen) {
    (void)context;
    print(describe(seen));
}

static bool passes(struct kernel_filter *filter, const struct capture_packet *packet) {
    if (!filter || packet->link != 1 || packet->captured < packet->length)
        return true;
    kernel_filter_set_clock(filter, packet->time);
    union bpf_attr run;
    memset(&run, 0, sizeof run);
    run.test.prog_fd = (uint32_t)kernel_filter_program(filter);
    run.test.data_in = (uintptr_t)packet->data;
    run.test.data_size_in = packet->length;
    return syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof run) != 0 ||
           run.test.retval != XDP_DROP;
}

struct waiting {
    struct waiting *next;
    struct packet packet;
    uint8_t bytes[];
};

struct ring {
    struct waiting *first, **end;
};

static void ring_add(struct ring *ring, const struct capture_packet *packet, uint64_t record) {
    struct waiting *copy = must_alloc(sizeof *copy + packet->captured);
    memcpy(copy->bytes, packet->data, packet->captured);
    copy->packet = (struct packet){copy->bytes,  packet->captured, packet->length, packet->time,
                                   packet->link, "capture",        record};
    *(ring->end ?: &ring->first) = copy;
    ring->end = &copy->next;
}

/* As a packet thread does, it reads each packet `lag` late, and runs the timers up to there. */
static void ring_read(struct ring *ring, struct flows *flows, nanos now, nanos lag) {
    for (struct waiting *first; (first = ring->first) && first->packet.time <= now - lag;) {
        flows_note_wall_clock(flows, first->packet.time + lag);
        flows_add(flows, &first->packet, 1);
        ring->first = first->next;
        if (ring->end == &first->next)
            ring->end = NULL;
        free(first);
    }
    flows_advance(flows, now - lag);
}

static bool observe_filtered(const char *path, const struct interest *interest,
                             const char *lag_text, struct error *error) {
    size_t memory = interest->config->limits.memory / 4;
    struct kernel_filter_setup setup = {.xdp = true, .threads = 1, .memory = memory / 16};
    const char *table_size = getenv("FILTER_BYTES");
    setup.memory = table_size ? strtoul(table_size, NULL, 10) : setup.memory;
    bool filtered = !text_equal(lag_text, "none");
    struct kernel_filter *filter = filtered ? kernel_filter_load(&setup, error) : NULL;
    struct input *input = filter || !filtered ? input_open(path, error) : NULL;
    if (!input)
        return false;
    struct capture_file *file = capture_file_new(input);
    struct flows *flows = flows_new(interest, memory, print_observation, NULL);
    if (filter)
        kernel_filter_lend(filter, 0, flows);
    struct ring ring = {0};
    nanos lag = strtol(lag_text, NULL, 10) * MILLISECOND, now = MINUTE;
    for (struct capture_packet packet; capture_file_next(file, &packet);) {
        packet.time = now = MAX(now, MIN(packet.time, TIME_MAX - lag)); /* as on an interface */
        ring_read(&ring, flows, now, lag);
        if (passes(filter, &packet))
            ring_add(&ring, &packet, capture_file_records(file));
    }
    ring_read(&ring, flows, now + lag, lag);
    flows_finish(flows);
    struct flow_stats stats = flows_stats(&flows, 1);
    if (filter)
        kernel_filter_count(filter, &stats);
    print(flow_stats_json(&stats));
    flows_free(flows);
    kernel_filter_free(filter);
    capture_file_free(file);
    return true;
}

static bool observe_replay(struct text_list paths, const struct interest *interest,
                           unsigned threads, struct error *error) {
    struct arena arena = {0};
    struct input_files files;
    struct replay *replay = NULL;
    if (input_find(paths, &arena, &files, error))
        replay = replay_open(&files, interest, threads, interest->config->limits.memory, error);
    if (replay) {
        for (const struct observation *seen; (seen = replay_next(replay));)
            print(describe(seen));
        struct flow_stats stats = replay_stats(replay);
        print(flow_stats_json(&stats));
        replay_close(replay);
    }
    arena_free(&arena);
    return replay != NULL;
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    struct error error;
    struct text_list none = {0}, paths = {(const char **)argv + 3, (size_t)argc - 3};
    struct config *config = config_load(argv[1], none, &error);
    struct rules *rules = config ? rules_load(config, none, &error) : NULL;
    struct interest interest = {config, rules, .presence = true};
    bool done =
        rules &&
        (text_starts(argv[2], "lag=")
             ? observe_filtered(argv[3], &interest, argv[2] + strlen("lag="), &error)
             : observe_replay(paths, &interest, (unsigned)strtoul(argv[2], NULL, 10), &error));
    if (!done)
        log_line("%s", error.text);
    rules_free(rules);
    config_free(config);
    return !done;
}
