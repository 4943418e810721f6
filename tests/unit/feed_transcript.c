#include "tests/unit/feed_transcript.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sensor/endpoint/feeds/packed.h"
#include "sensor/policy/rules/rules.h"

static void require(bool promise, const char *what) {
    if (promise)
        return;
    fprintf(stderr, "broken: %s\n", what);
    abort();
}

static bool same_bytes(const struct buffer *a, const struct buffer *b) {
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static void require_texts(const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        require(!texts[i] || *texts[i], "a text is NULL or has something in it");
}

static void check_process(const struct event_process *process) {
    const char *texts[] = {process->name, process->path, process->command_line,
                           process->cwd,  process->user, process->login_user};
    require_texts(texts, COUNT(texts));
}

static void check_event(const struct event *event) {
    const char *texts[] = {event->host.name,      event->host.id,         event->container.id,
                           event->container.name, event->container.image, event->file.path,
                           event->file.old_path,  event->net.name,        event->package.name};
    require_texts(texts, COUNT(texts));
    require_texts(event->container.mounts, event->container.mount_count);
    check_process(&event->process);
    for (size_t i = 0; i < event->ancestor_count; i++)
        check_process(&event->ancestors[i]);
    require(event->time <= TIME_MAX && (event->time > 0 || event->kind == EVENT_PACKAGE), "time");
    require(event->host.name || event->host.id ||
                (event_is_network_log(event->kind) && ip_is_known(event->net.client.ip)),
            "host");
    require(event->tool && event->record, "citation");
}

static void take_event(void *context, const struct event *event) {
    struct transcript *transcript = context;
    struct buffer packed = {0}, again = {0};
    struct arena arena = {0};
    struct event unpacked;
    check_event(event);
    event_pack(event, &packed);
    require(event_unpack(cursor_of(packed.data, packed.size), &arena, &unpacked), "unpacking");
    event_pack(&unpacked, &again);
    require(same_bytes(&packed, &again), "packing keeps the event");
    buffer_add(&transcript->events, packed.data, packed.size);
    buffer_free(&packed);
    buffer_free(&again);
    arena_free(&arena);
}

static void take_outcome(void *context, const struct record_outcome *outcome) {
    struct transcript *transcript = context;
    require(!outcome->reason == (outcome->kind == OUTCOME_USED), "an unused record has a reason");
    transcript->used += outcome->kind == OUTCOME_USED;
    transcript->unreadable += outcome->kind == OUTCOME_UNREADABLE;
    buffer_printf(&transcript->outcomes, "%" PRIu64 " %s\n", outcome->line,
                  outcome->reason ? outcome->reason : "used");
}

const struct feed_catalog *built_in_catalog(void) {
    static struct rules *rules;
    struct error error;
    if (!rules) {
        const struct text_list none = {0};
        rules = rules_load(config_load(NULL, none, &error), none, &error);
        require(rules, "the built-in rules load");
        feed_formats_use(rules_feed_formats(rules));
    }
    return feed_formats_catalog(rules_feed_formats(rules));
}

void transcript_open(struct transcript *transcript) {
    *transcript = (struct transcript){0};
    transcript->stream = feed_stream_new(&(struct feed_setup){.source = "feed",
                                                              .host = "given",
                                                              .catalog = built_in_catalog(),
                                                              .emit = take_event,
                                                              .report = take_outcome,
                                                              .context = transcript});
}

void transcript_read(struct transcript *transcript, struct cursor bytes, size_t step) {
    while (bytes.left)
        feed_stream_add(transcript->stream, cursor_take(&bytes, MIN(step, bytes.left)));
    feed_stream_end(transcript->stream);
}

bool transcripts_equal(const struct transcript *a, const struct transcript *b) {
    return same_bytes(&a->events, &b->events) && same_bytes(&a->outcomes, &b->outcomes);
}

void transcript_close(struct transcript *transcript) {
    feed_stream_free(transcript->stream);
    buffer_free(&transcript->events);
    buffer_free(&transcript->outcomes);
}
