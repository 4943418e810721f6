#include "sensor/cases/usage.h"

#include <stdlib.h>

#include "sensor/cases/index.h"
#include "sensor/engine/alerts/prevalence.h"
#include "sensor/output/format/words.h"

struct counting {
    struct usage *usage;
    struct casebook *book;
    const struct usage_query *wanted;
    nanos first_day, last_day;
    const char *agent, *provider, *mcp_server; /* the kinds, as the casebook shares them */
    struct table in_totals;                    /* struct session_day: a day's totals stand for it */
    struct table session_servers;              /* the MCP servers of each host's sessions */
    struct table sightings;                    /* the fullest struct use for each name and day */
};

struct session_day {
    const struct case_session *session;
    nanos day;
};

bool usage_counts_sessions(const char *kind) {
    return text_equal(kind, "agent") || text_equal(kind, "provider") ||
           text_equal(kind, "mcp-server");
}

/* Figures come from records, so they may be anything. */
static void add_amount(int64_t *sum, int64_t amount) {
    if (amount > 0 && __builtin_add_overflow(*sum, amount, sum))
        *sum = INT64_MAX;
}

static void add_figures(struct usage_row *row, const struct usage_row *more) {
    add_amount(&row->count, more->count);
    add_amount(&row->approved, more->approved);
    add_amount(&row->bytes_out, more->bytes_out);
    add_amount(&row->bytes_in, more->bytes_in);
    add_amount(&row->unapproved_bytes_out, more->unapproved_bytes_out);
    row->first = MIN(row->first ?: more->first, more->first ?: row->first);
    row->last = MAX(row->last, more->last);
}

/* The casebook shares equal texts, so their addresses serve as the key. */
static struct usage_row *add_row(struct usage *usage, const struct usage_row *more) {
    const uintptr_t key[] = {(uintptr_t)(more->day / DAY), (uintptr_t)more->kind,
                             (uintptr_t)more->name, (uintptr_t)more->host_id,
                             (uintptr_t)more->user};
    bool added;
    struct usage_row *row = table_get(&usage->by_key, key, sizeof key, sizeof *row, &added);
    if (added) {
        *row = (struct usage_row){.day = more->day,
                                  .kind = more->kind,
                                  .name = more->name,
                                  .host = more->host,
                                  .host_id = more->host_id,
                                  .user = more->user};
        ARENA_PUSH(&usage->arena, usage->rows, usage->count, row);
    }
    add_figures(row, more);
    return row;
}

static void count_as(struct counting *counting, const struct use *use, const char *kind,
                     const char *name) {
    const struct usage_query *wanted = counting->wanted;
    if (!name || (wanted->kind && !text_equal(wanted->kind, kind)) ||
        !query_name_fits(wanted->query, wanted->name, name))
        return;
    /* Over several days, a session counts on the first of them. */
    bool once = !wanted->by_day && use->day > counting->first_day;
    struct usage_row row = {
        .day = wanted->by_day ? use->day : 0,
        .kind = kind,
        .name = name,
        .host = use->who->host,
        .host_id = use->who->host_id,
        .user = use->who->user,
        .count = use->count - (once ? MAX(use->continued, 0) : 0),
        .first = use->day ? MAX(use->first, use->day) : use->first,
        .last = use->day ? MIN(MAX(use->last, use->day), use->day + DAY - SECOND) : use->last};
    for (size_t i = 0; i < use->traffic_count && kind != counting->mcp_server; i++)
        if (kind != counting->provider || use->traffic[i].provider == name) {
            add_amount(&row.bytes_out, use->traffic[i].bytes_out);
            add_amount(&row.bytes_in, use->traffic[i].bytes_in);
        }
    row.approved = use->approved ? row.count : 0;
    row.unapproved_bytes_out = use->approved ? 0 : row.bytes_out;
    add_row(counting->usage, &row);
    if (wanted->days && use->day) {
        row.count = use->count;
        row.approved = use->approved ? row.count : 0;
        add_figures(&wanted->days[(use->day - counting->first_day) / DAY], &row);
    }
}

static bool is_wanted(const struct counting *counting, const struct use *use) {
    const struct query *query = counting->wanted->query;
    bool in_time = use->day ? use->day >= counting->first_day && use->day <= counting->last_day
                            : !counting->wanted->by_day && use->last >= counting->first_day &&
                                  use->first < counting->last_day + DAY;
    return in_time && query_host_fits(query, use->who) &&
           query_name_fits(query, query->wanted[BY_USER], use->who->user);
}

static void count_use(struct counting *counting, const struct use *use) {
    if (!use->kind)
        VIEW_EACH(name, use->who->mcp_servers) {
            const void *key[] = {use->who->host_id, *name};
            table_get(&counting->session_servers, key, sizeof key, 0, NULL);
        }
    if (!is_wanted(counting, use) ||
        (counting->wanted->unapproved && (use->approved || !use->count)))
        return;
    if (use->kind) {
        count_as(counting, use, use->kind, use->name);
        return;
    }
    count_as(counting, use, counting->agent, use->who->agent);
    VIEW_EACH(name, use->who->providers)
        count_as(counting, use, counting->provider, *name);
    VIEW_EACH(name, use->who->mcp_servers)
        count_as(counting, use, counting->mcp_server, *name);
}

static void count_session(struct counting *counting, struct case_session *session) {
    struct use use = {.who = session->who,
                      .first = session->start,
                      .last = session->last_seen,
                      .count = 1,
                      .approved = casebook_outcome(counting->book, session)->approved};
    for (size_t i = 0; i < session->daily_count; i += use.traffic_count) {
        use.traffic = &session->daily[i];
        use.day = use.traffic->day;
        use.continued = i > 0 && session->daily[i - 1].day >= counting->first_day;
        use.traffic_count = 1;
        while (i + use.traffic_count < session->daily_count &&
               use.traffic[use.traffic_count].day == use.day)
            use.traffic_count++;
        struct session_day key = {session, use.day};
        if (!table_find(&counting->in_totals, &key, sizeof key))
            count_use(counting, &use);
    }
}

static struct case_session *session_in(const struct counting *counting, const struct use *row,
                                       int64_t index) {
    const char *id = row->sessions[index];
    return table_find(&counting->book->sessions, id, strlen(id));
}

/* Stored sessions know more, so a row counts only once one of its sessions has expired. */
static void count_day_row(struct counting *counting, struct use row) {
    int64_t stored = 0, malicious = 0;
    while (stored < row.count && session_in(counting, &row, stored))
        stored++;
    if (stored == row.count)
        return;
    for (int64_t i = 0; i < row.count; i++) {
        struct session_day key = {session_in(counting, &row, i), row.day};
        if (key.session)
            table_get(&counting->in_totals, &key, sizeof key, 0, NULL);
        const struct decision *closing = casebook_closing(counting->book, row.sessions[i]);
        malicious += closing && text_equal(closing->verdict, "malicious");
    }
    signal_set allowed;
    row.approved =
        row.approved || approvals_cover(casebook_candidates(counting->book, row.who), row.who,
                                        row.who->providers, row.first, row.last, &allowed);
    if (row.approved && malicious) { /* the row's bytes cannot be parted, so all count against it */
        struct use rest = row;
        rest.count -= malicious;
        rest.continued = MIN(row.continued, rest.count);
        rest.traffic_count = 0;
        count_use(counting, &rest);
        row.count = malicious;
        row.continued -= rest.continued;
        row.approved = false;
    }
    count_use(counting, &row);
}

/* A day at a chat site may be both in an inventory and in the day's totals. */
static void note_sighting(struct counting *counting, const struct use *use) {
    const uintptr_t key[] = {(uintptr_t)use->who->host_id, (uintptr_t)use->who->user,
                             (uintptr_t)use->name, (uintptr_t)(use->day / DAY)};
    struct use *best = table_get(&counting->sightings, key, sizeof key, sizeof *best, NULL);
    if (!best->who || use->count > best->count || (use->count == best->count && use->first))
        *best = *use;
}

static void count_sources(struct counting *counting) {
    TABLE_EACH(struct usage_source, source, &counting->book->usage)
        for (const struct use *use = source->uses; use && use < source->uses + source->count; use++)
            if (!is_wanted(counting, use))
                continue;
            else if (!use->kind)
                count_day_row(counting, *use);
            else if (use->day || use->kind == counting->mcp_server)
                note_sighting(counting, use);
            else
                count_use(counting, use);
}

/* The inventory also lists the MCP servers of sessions, which have been counted with those. */
static void count_sightings(struct counting *counting) {
    TABLE_EACH(struct use, use, &counting->sightings) {
        const void *key[] = {use->who->host_id, use->name};
        if (use->kind != counting->mcp_server ||
            !table_find(&counting->session_servers, key, sizeof key))
            count_use(counting, use);
    }
}

static int64_t is_new(struct table *seen, const int64_t *counter, const char *member) {
    const void *key[] = {counter, member};
    bool added = false;
    if (member)
        table_get(seen, key, sizeof key, 0, &added);
    return added;
}

static void count_members(struct table *seen, struct usage_row *total,
                          const struct usage_row *row) {
    total->hosts += is_new(seen, &total->hosts, row->host_id);
    total->users += is_new(seen, &total->users, row->user);
    if (row->approved == row->count)
        return;
    total->unapproved_hosts += is_new(seen, &total->unapproved_hosts, row->host_id);
    total->unapproved_users += is_new(seen, &total->unapproved_users, row->user);
}

static void add_totals(struct usage *usage) {
    struct table seen = {0};
    for (size_t i = 0, count = usage->count; i < count; i++) {
        struct usage_row *row = usage->rows[i], anywhere = *row;
        anywhere.host = anywhere.host_id = anywhere.user = NULL;
        row->total = add_row(usage, &anywhere);
        row->total->total = row->total;
        count_members(&seen, row->total, row);
        add_figures(&usage->all, row);
        if (!row->day)
            count_members(&seen, &usage->all, row);
    }
    usage->all.total = &usage->all;
    table_free(&seen);
}

static int by_rarity(const void *left, const void *right) {
    const struct usage_row *a = *(struct usage_row *const *)left,
                           *b = *(struct usage_row *const *)right;
    int order = ORDER(a->day, b->day) ?: ORDER(a->total->hosts, b->total->hosts);
    order = order ?: text_order(a->kind, b->kind);
    order = order ?: text_order(a->name, b->name);
    order = order ?: text_order(a->host, b->host);
    order = order ?: text_order(a->host_id, b->host_id);
    return order ?: text_order(a->user, b->user);
}

void usage_count(struct usage *usage, struct casebook *book, const struct usage_query *wanted) {
    const struct query *query = wanted->query;
    struct counting counting = {.usage = usage,
                                .book = book,
                                .wanted = wanted,
                                .first_day = query->since / DAY * DAY,
                                .last_day = (query->until ?: TIME_MAX) / DAY * DAY,
                                .agent = index_text(book, "agent"),
                                .provider = index_text(book, "provider"),
                                .mcp_server = index_text(book, "mcp-server")};
    count_sources(&counting);
    TABLE_EACH(struct case_session, session, &book->sessions)
        if (!case_is_superseded(session))
            count_session(&counting, session);
    count_sightings(&counting);
    table_free(&counting.in_totals);
    table_free(&counting.sightings);
    table_free(&counting.session_servers);
    add_totals(usage);
    if (usage->count)
        qsort(usage->rows, usage->count, sizeof(struct usage_row *), by_rarity);
}

void usage_free(struct usage *usage) {
    table_free(&usage->by_key);
    arena_free(&usage->arena);
}

json_t *usage_to_json(const struct usage_row *row) {
    char time[WORDS_SIZE];
    json_t *record = record_new("usage");
    if (row->day)
        record_set(record, "day", json_sprintf("%.10s", words_time(row->day, time)));
    record_set(record, "kind", json_text(row->kind));
    record_set(record, "name", json_text(row->name));
    record_set(record, "hosts", json_integer(row->total->hosts));
    record_set(record, "users", json_integer(row->total->users));
    record_set(record, "unapproved_hosts", json_integer(row->total->unapproved_hosts));
    record_set(record, "unapproved_users", json_integer(row->total->unapproved_users));
    record_set(record, "rare", json_boolean(row->total->hosts < RARE_BELOW));
    record_set(record, "host", json_text(row->host));
    record_set(record, "host_id", json_text(row->host_id));
    record_set(record, "user", json_text(row->user));
    record_set(record, "count", json_integer(row->count));
    record_set(record, "approved",
               !row->kind || usage_counts_sessions(row->kind) ? json_integer(row->approved) : NULL);
    record_set(record, "bytes_out", json_integer(row->bytes_out));
    record_set(record, "bytes_in", json_integer(row->bytes_in));
    record_set(record, "unapproved_bytes_out", json_integer(row->unapproved_bytes_out));
    record_set(record, "first_seen", json_time(row->first));
    record_set(record, "last_seen", json_time(row->last));
    return record;
}
