/* What a host has or uses that is no session: editors, chat sites and container runtimes. */
#include "parsers/base/text.h"
#include "sensor/alerts/render.h"
#include "sensor/base/table.h"

enum { MAX_ITEMS = 200 };

struct stock {
    const char *kind, *name, *user;
    nanos first, last;
    uint64_t count;
};

const char *inventory_id(const char *host_id, char out[ID_SIZE]) {
    return id_make(out, "inventory\n%s", host_id);
}

static void count_clue(struct table *stocks, const struct clue *clue) {
    const struct fact *fact = clue->fact;
    const char *kind = clue->is_chat               ? "chat"
                       : fact->flags & FACT_EDITOR ? "editor"
                                                   : "container-runtime";
    const char *name = clue->is_chat ? fact->net.provider : fact->object;
    const char *user = clue_actor(clue)->process.user;
    uint64_t key = hash_text(hash_text(hash_text(0, kind), name), user);
    if (stocks->count >= MAX_ITEMS && !table_find(stocks, &key, sizeof key))
        return;
    struct stock *stock = table_get(stocks, &key, sizeof key, sizeof *stock, NULL);
    *stock = (struct stock){kind,
                            name,
                            user,
                            stock->first ?: clue->moment,
                            MAX(stock->last, clue_last(clue)),
                            stock->count + 1 + fact->folded.count};
}

json_t *render_inventory(const struct host_model *host) {
    struct table stocks = {0};
    for (size_t i = 0; i < host->clue_count; i++)
        if (host->clues[i].is_chat || host->clues[i].fact->kind == FACT_RUNTIME)
            count_clue(&stocks, &host->clues[i]);
    if (!stocks.count)
        return NULL;
    json_t *record = record_new("inventory"), *items = json_array();
    char id[ID_SIZE];
    record_set(record, "id", json_text(inventory_id(host->is.id, id)));
    record_set(record, "host", json_text(host->is.name));
    record_set(record, "host_id", json_text(host->is.id));
    TABLE_EACH(struct stock, stock, &stocks) {
        json_t *item = json_object();
        record_set(item, "kind", json_text(stock->kind));
        record_set(item, "name", json_text(stock->name));
        record_set(item, "user", json_text(stock->user));
        record_set(item, "first_seen", json_time(stock->first));
        record_set(item, "last_seen", json_time(stock->last));
        record_set_count(item, "count", stock->count);
        json_array_append_new(items, item);
    }
    record_set(record, "items", items);
    table_free(&stocks);
    return record;
}
