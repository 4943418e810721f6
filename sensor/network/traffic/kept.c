#include "sensor/network/traffic/kept.h"

void kept_store(struct table *table, struct kept_fact *kept, const struct fact *fact, nanos now) {
    struct buffer bytes = {0};
    fact_encode(fact, &bytes);
    buffer_free(&kept->bytes);
    kept->bytes = bytes;
    kept->id = fact->id;
    kept->heard = now;
    table_touch(table, kept);
}

bool kept_recall(const struct kept_fact *kept, struct fact *out) {
    if (!kept || fact_decode(cursor_of(kept->bytes.data, kept->bytes.size), out) != PARSE_OK)
        return false;
    out->id = kept->id;
    return true;
}

static void release(void *kept) {
    buffer_free(&((struct kept_fact *)kept)->bytes);
}

void kept_trim(struct reporter *reporter, struct table *table, nanos horizon) {
    reporter_trim(reporter, table, horizon, release);
}

void kept_forget(struct table *table, struct kept_fact *kept) {
    release(kept);
    table_remove(table, kept);
}
