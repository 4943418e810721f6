#include "sensor/output/report/results.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/arena.h"
#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/file.h"
#include "sensor/base/table.h"
#include "sensor/engine/alerts/prevalence.h"
#include "sensor/output/view.h"

/* The first few records stay as they are, which spares a small hunt writing and parsing them. */
enum { BYTES_IN_MEMORY = 16 << 20, ITEMS_KEPT_WHOLE = 4000 };

struct entry {
    json_t *whole; /* or else: */
    uint64_t offset, size;
    nanos time, start;
    int64_t revision;
    const char *session, *agent, *host, *host_id; /* in `texts`, so equal texts are one pointer */
    enum severity severity;
    bool hidden;
};

struct entries {
    struct entry *items;
    size_t count;
};

/* When each host first ran an agent, in order. */
struct spread {
    struct table hosts;
    nanos *firsts;
};

struct results {
    char *temp_dir;
    int file; /* holds the first `spilled` bytes, and `tail` the rest */
    uint64_t spilled;
    struct buffer tail;
    json_t *whole;
    size_t whole_items;
    struct entries kinds[RESULT_KINDS];
    struct table texts, spreads, hidden_hosts;
    struct arena arena;
};

struct results *results_new(const char *temp_dir) {
    struct results *results = must_alloc(sizeof *results);
    results->temp_dir = must_strdup(temp_dir ?: getenv("TMPDIR") ?: "/tmp");
    results->file = -1;
    results->whole = json_array();
    return results;
}

void results_free(struct results *results) {
    if (!results)
        return;
    if (results->file >= 0)
        close(results->file);
    TABLE_EACH(struct spread, spread, &results->spreads)
        table_free(&spread->hosts);
    table_free(&results->spreads);
    table_free(&results->texts);
    table_free(&results->hidden_hosts);
    json_decref(results->whole);
    buffer_free(&results->tail);
    arena_free(&results->arena);
    free(results->temp_dir);
    free(results);
}

static bool spill(struct results *results, struct error *error) {
    if (results->file < 0) {
        char *path = arena_printf(&results->arena, "%s/agenttap-XXXXXX", results->temp_dir);
        results->file = mkostemp(path, O_CLOEXEC);
        if (results->file >= 0)
            unlink(path);
    }
    if (results->file < 0 ||
        !write_all(results->file, cursor_of(results->tail.data, results->tail.size)))
        return error_set(error, "cannot keep the results in %s: %s; choose another --temp-dir",
                         results->temp_dir, strerror(errno));
    results->spilled += results->tail.size;
    buffer_truncate(&results->tail, 0);
    return true;
}

static const char *intern(struct results *results, const char *text) {
    return text ? table_key(table_get(&results->texts, text, strlen(text), 0, NULL)) : NULL;
}

static struct entry *add_entry(struct results *results, const json_t *record) {
    struct record_view view = view_record(record, NULL);
    struct entries *list = &results->kinds[view.kind == RECORD_ALERT     ? RESULT_ALERT
                                           : view.kind == RECORD_SESSION ? RESULT_SESSION
                                                                         : RESULT_INVENTORY];
    struct entry entry = {.time = view.time,
                          .start = view.start,
                          .revision = view.revision,
                          .session = intern(results, view.session),
                          .agent = intern(results, view.agent),
                          .host = intern(results, view.host),
                          .host_id = intern(results, view.host_id),
                          .severity = view.severity};
    ARENA_PUSH(&results->arena, list->items, list->count, entry);
    return &list->items[list->count - 1];
}

bool results_add(struct results *results, const json_t *record, struct error *error) {
    struct entry *entry = add_entry(results, record);
    results->whole_items += 2 + json_array_size(json_object_get(record, "evidence"));
    if (results->whole_items <= ITEMS_KEPT_WHOLE) {
        entry->whole = (json_t *)record;
        json_array_append(results->whole, entry->whole);
        return true;
    }
    entry->offset = results->spilled + results->tail.size;
    record_dump(record, &results->tail);
    entry->size = results->spilled + results->tail.size - entry->offset;
    return results->tail.size < BYTES_IN_MEMORY || spill(results, error);
}

void results_add_hidden(struct results *results, const json_t *record) {
    if (view_record(record, NULL).kind == RECORD_SESSION)
        add_entry(results, record)->hidden = true;
}

static int by_value(const void *left, const void *right) {
    return ORDER(*(const nanos *)left, *(const nanos *)right);
}

static void note_spread(struct results *results, const struct entry *session) {
    struct spread *spread =
        table_get(&results->spreads, &session->agent, sizeof session->agent, sizeof *spread, NULL);
    bool added;
    nanos *first = table_get(&spread->hosts, &session->host_id, sizeof session->host_id,
                             sizeof *first, &added);
    *first = added ? session->start : MIN(*first, session->start);
}

static void order_spreads(struct results *results) {
    TABLE_EACH(struct spread, spread, &results->spreads) {
        size_t count = 0;
        spread->firsts = arena_alloc(&results->arena, spread->hosts.count * sizeof(nanos));
        TABLE_EACH(nanos, first, &spread->hosts)
            spread->firsts[count++] = *first;
        qsort(spread->firsts, count, sizeof(nanos), by_value);
    }
}

static int by_host(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    int order = text_order(a->host, b->host) ?: text_order(a->host_id, b->host_id);
    return order ?: text_order(a->session, b->session) ?: ORDER(a->revision, b->revision);
}

static int by_time(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return ORDER(a->time, b->time) ?: by_host(a, b);
}

static int by_severity(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return ORDER(b->severity, a->severity) ?: ORDER(a->start, b->start) ?: by_host(a, b);
}

void results_finish(struct results *results, nanos from, nanos to) {
    struct entries *sessions = &results->kinds[RESULT_SESSION],
                   *alerts = &results->kinds[RESULT_ALERT];
    struct table shown = {0};
    size_t kept = 0;
    for (size_t i = 0; i < sessions->count; i++) {
        const struct entry *session = &sessions->items[i];
        if (session->time < from || session->start > to)
            continue;
        if (session->agent)
            note_spread(results, session);
        if (session->hidden) {
            table_get(&results->hidden_hosts, &session->host_id, sizeof session->host_id, 0, NULL);
            continue;
        }
        table_get(&shown, &session->session, sizeof session->session, 0, NULL);
        sessions->items[kept++] = *session;
    }
    sessions->count = kept;
    kept = 0;
    for (size_t i = 0; i < alerts->count; i++)
        if (table_find(&shown, &alerts->items[i].session, sizeof(const char *)))
            alerts->items[kept++] = alerts->items[i];
    alerts->count = kept;
    table_free(&shown);
    order_spreads(results);
    static int (*const orders[])(const void *, const void *) = {
        [RESULT_ALERT] = by_time, [RESULT_SESSION] = by_severity, [RESULT_INVENTORY] = by_host};
    for (size_t kind = 0; kind < RESULT_KINDS; kind++)
        if (results->kinds[kind].count)
            qsort(results->kinds[kind].items, results->kinds[kind].count, sizeof(struct entry),
                  orders[kind]);
}

size_t results_hidden_hosts(const struct results *results) {
    return results->hidden_hosts.count;
}

size_t results_count(const struct results *results, enum result_kind kind) {
    return results->kinds[kind].count;
}

static json_t *read_record(const struct results *results, const struct entry *entry) {
    if (entry->whole)
        return json_copy(entry->whole);
    if (entry->offset >= results->spilled)
        return json_loadb(results->tail.data + (entry->offset - results->spilled), entry->size, 0,
                          NULL);
    char *text = must_alloc(entry->size);
    if (pread(results->file, text, entry->size, (off_t)entry->offset) != (ssize_t)entry->size) {
        log_line("cannot read the results back from %s: %s", results->temp_dir, strerror(errno));
        exit(EXIT_FAILURE);
    }
    json_t *record = json_loadb(text, entry->size, 0, NULL);
    free(text);
    return record;
}

static size_t hosts_by(const struct spread *spread, nanos time) {
    size_t low = 0, high = spread->hosts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spread->firsts[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

json_t *results_get(const struct results *results, enum result_kind kind, size_t index) {
    const struct entry *entry = &results->kinds[kind].items[index];
    json_t *record = read_record(results, entry);
    const struct spread *spread =
        entry->agent ? table_find(&results->spreads, &entry->agent, sizeof entry->agent) : NULL;
    if (spread)
        record_set(
            record, "prevalence",
            prevalence_json(hosts_by(spread, kind == RESULT_ALERT ? entry->time : TIME_NEVER),
                            spread->firsts[0]));
    return record;
}
