/* Drives a live engine with little memory through any sequence of events, observations, ticks and
 * restarts. The vocabulary is small, so that the records keep meeting each other. */
#include <stdlib.h>

#include "sensor/store/memory.h"
#include "tests/fuzz/policy.h"

#define PICK(in, choices) (choices)[cursor_uint(in, 1) % COUNT(choices)]
#define START (1791190800 * SECOND)
enum { MAX_STEPS = 120 };

static const char *const hosts[] = {"dev", "dev", "DEV.a.example", "dev.b.example", "other", NULL};
static const char *const ids[] = {NULL, NULL, "id-1", "id-2"};
static const char *const tools[] = {"one", "two"};
static const char *const names[] = {
    NULL,           "api.anthropic.com", "chatgpt.com", "openrouter.ai", "db.prod.example",
    "pastebin.com", "api2.cursor.sh"};
static const char *const files[] = {"/w/CLAUDE.md", "/w/a.py", "/home/a/.aws/credentials", "/w/x"};
static const char *const containers[] = {NULL, NULL, NULL, "lemans-1", "bench-1", "box"};
static const struct event_process programs[] = {
    {0},
    {.name = "claude", .command_line = "claude --dangerously-skip-permissions"},
    {.name = "codex", .path = "/usr/bin/codex"},
    {.name = "Cursor", .path = "/Applications/Cursor.app/Contents/MacOS/Cursor"},
    {.name = "firefox", .user = "ana"},
    {.name = "tailscaled"},
    {.name = "python3", .command_line = "python3 x.py", .cwd = "/w", .user = "ben"},
    {.name = "pytest", .command_line = "pytest"},
    {.name = "sh",
     .command_line = "sh -c 'git push -f; psql -h db.prod.example -c \"drop table t\"'"},
    {.name = "psql", .command_line = "psql -c 'drop table t'"},
    {.name = "docker", .command_line = "docker run --privileged --name box debian"}};

static struct ip pick_address(struct cursor *in) {
    static const uint8_t addresses[][4] = {{10, 20, 1, 1}, {10, 20, 1, 2}, {10, 30, 0, 1},
                                           {10, 40, 0, 1}, {10, 90, 0, 1}, {169, 254, 169, 254}};
    return ip_from_v4(PICK(in, addresses));
}

static nanos pick_time(struct cursor *in, nanos now) {
    static const nanos offsets[] = {0, 0, -SECOND, SECOND, -5 * SECOND, -MINUTE, -HOUR, -DAY, DAY};
    return now + PICK(in, offsets);
}

static struct event_process pick_process(struct cursor *in, nanos now) {
    struct event_process process = PICK(in, programs);
    uint32_t bits = cursor_uint(in, 1);
    process.pid = bits & 7;
    process.parent_pid = bits >> 3 & 7;
    process.start = bits & 64 ? pick_time(in, now) : 0;
    return process;
}

static void send_event(struct engine *engine, struct cursor *in, nanos now) {
    struct event event = {.source = "feed", .record = in->left};
    event.kind = cursor_uint(in, 1) % (EVENT_NET_CONNECTION + 1);
    event.time = pick_time(in, now);
    event.tool = PICK(in, tools);
    event.host.name = PICK(in, hosts);
    event.host.id = PICK(in, ids);
    event.process = pick_process(in, now);
    struct event_process parent = pick_process(in, now);
    event.container.id = event.container.name = PICK(in, containers);
    event.file.path = PICK(in, files);
    event.net.name = PICK(in, names);
    event.net.client.ip = pick_address(in);
    event.net.server.ip = pick_address(in);
    uint32_t bits = cursor_uint(in, 1);
    event.ancestors = &parent;
    event.ancestor_count = bits & 1;
    event.host.addresses = &event.net.client.ip;
    event.host.address_count = bits >> 1 & 1;
    event.net.answers = &event.net.server.ip;
    event.net.answer_count = 1;
    event.net.client.port = bits >> 2 & 3;
    event.net.listed = event.container.privileged = bits & 16;
    event.container_action = bits >> 5 & 3;
    event.file.action = bits & 128 ? FILE_READ : FILE_WRITTEN;
    event.package.name = "docker-ce";
    engine_event(engine, &event);
}

static void send_observation(struct engine *engine, struct cursor *in, nanos now) {
    struct observation seen = {.time = now, .source = "wire", .seen_at = now, .verb = "DROP TABLE"};
    seen.kind = cursor_uint(in, 1) % (OBSERVED_NAME + 1);
    seen.name = PICK(in, names);
    seen.client.ip = pick_address(in);
    seen.server.ip = pick_address(in);
    seen.client.port = cursor_uint(in, 1) & 3;
    seen.flags = cursor_uint(in, 1);
    seen.flow_start = now / HOUR * HOUR;
    seen.answers = &seen.server.ip;
    seen.answer_count = 1;
    seen.lease_length = seen.flags & 1 ? HOUR : 0;
    for (nanos turn = 0; turn < (seen.kind == OBSERVED_TURN ? 10 : 1); turn++) {
        nanos at = now + (turn - 10) * 5 * SECOND + turn / 4 * 15 * SECOND - MINUTE;
        seen.turn =
            (struct turn){at, at + SECOND, at + 4 * SECOND, (uint64_t)(60000 + 4000 * turn), 1500};
        engine_observe(engine, &seen);
    }
}

static bool discard(void *context, json_t *record) {
    (void)context;
    if (!record_text(record, "id"))
        abort();
    return true;
}

static struct engine *restart(struct engine *engine, const struct engine_setup *setup, nanos now) {
    struct buffer saved = {0};
    struct error error;
    engine_save(engine, &saved);
    engine_free(engine);
    engine = engine_new(setup, now);
    if (!engine_restore(engine, cursor_of(saved.data, saved.size), &error))
        abort();
    buffer_free(&saved);
    return engine;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const nanos ticks[] = {0, SECOND, MINUTE, HOUR, 5 * HOUR, 20 * DAY};
    struct cursor in = cursor_of(data, size);
    struct engine_setup setup = load_policy();
    setup.live = cursor_uint(&in, 1) & 1;
    setup.store = memory_store_new(DAY);
    nanos now = START;
    struct engine *engine = engine_new(&setup, now);
    for (size_t step = 0; in.left && step < MAX_STEPS; step++) {
        uint32_t choice = cursor_uint(&in, 1) % 32;
        if (choice < 20)
            send_event(engine, &in, now);
        else if (choice < 27)
            send_observation(engine, &in, now);
        else if (choice < 31)
            engine_advance(engine, now += PICK(&in, ticks));
        else
            engine = restart(engine, &setup, now);
    }
    engine_finish(engine, now);
    setup.store->ops->drain(setup.store, discard, NULL, NULL);
    engine_free(engine);
    setup.store->ops->free(setup.store);
    return 0;
}
