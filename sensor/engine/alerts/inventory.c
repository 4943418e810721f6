/* What a host has or uses that is no session: editors, chat sites, MCP servers and so on. */
#include "parsers/base/text.h"
#include "sensor/base/table.h"
#include "sensor/engine/alerts/daily.h"
#include "sensor/engine/alerts/render.h"

enum { MAX_ITEMS = 200 };

struct inventory_total {
    const char *kind, *name, *user;
    nanos first, last;
    uint64_t count, bytes_out, bytes_in;
    json_t *daily; /* for chat */
};

const char *inventory_id(const char *host_id, char out[ID_SIZE]) {
    return id_make(out, "inventory\n%s", host_id);
}

static const char *kind_of(const struct linked_fact *linked) {
    static const char *const kinds[INVENTORY_KINDS] = {[INVENTORY_PROGRAM] = "container-runtime",
                                                       [INVENTORY_AGENT] = "agent",
                                                       [INVENTORY_MCP_SERVER] = "mcp-server"};
    if (linked->is_chat)
        return "chat";
    enum inventory_kind kind = linked->fact->inventory.kind;
    return kind == INVENTORY_PROGRAM && (linked->flags & FACT_EDITOR) ? "editor" : kinds[kind];
}

static void count_fact(struct table *totals, const struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    const char *kind = kind_of(linked);
    const char *name = linked->is_chat ? fact->net.provider : fact->inventory.name;
    const char *user = linked_actor(linked)->process.user;
    uint64_t key = hash_text(hash_text(hash_text(0, kind), name), user);
    if (totals->count >= MAX_ITEMS && !table_find(totals, &key, sizeof key))
        return;
    struct inventory_total *total = table_get(totals, &key, sizeof key, sizeof *total, NULL);
    *total =
        (struct inventory_total){kind,
                                 name,
                                 user,
                                 total->first ?: linked->moment,
                                 MAX(total->last, linked_last(linked)),
                                 total->count + 1 + fact->folded.count,
                                 total->bytes_out + fact->net.bytes_out + fact->folded.bytes_out,
                                 total->bytes_in + fact->net.bytes_in + fact->folded.bytes_in,
                                 linked->is_chat ? total->daily ?: json_array() : NULL};
    if (linked->is_chat)
        daily_add(total->daily, linked, name);
}

json_t *render_inventory(const struct host_model *host) {
    struct table totals = {0};
    for (size_t i = 0; i < host->fact_count; i++)
        if (host->facts[i].is_chat || host->facts[i].fact->kind == FACT_INVENTORY)
            count_fact(&totals, &host->facts[i]);
    if (!totals.count)
        return NULL;
    json_t *record = record_new("inventory"), *items = json_array();
    char id[ID_SIZE];
    record_set(record, "id", json_text(inventory_id(host->is.id, id)));
    record_set(record, "host", json_text(host->is.name));
    record_set(record, "host_id", json_text(host->is.id));
    TABLE_EACH(struct inventory_total, total, &totals) {
        json_t *item = json_object();
        record_set(item, "kind", json_text(total->kind));
        record_set(item, "name", json_text(total->name));
        record_set(item, "user", json_text(total->user));
        record_set(item, "first_seen", json_time(total->first));
        record_set(item, "last_seen", json_time(total->last));
        record_set_count(item, "count", total->count);
        if (text_equal(total->kind, "chat")) {
            record_set_count(item, "bytes_out", total->bytes_out);
            record_set_count(item, "bytes_in", total->bytes_in);
            record_set(item, "daily", total->daily);
        }
        json_array_append_new(items, item);
    }
    record_set(record, "items", items);
    table_free(&totals);
    return record;
}
