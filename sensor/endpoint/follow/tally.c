#include "sensor/endpoint/follow/tally.h"

void feed_counts_add(struct feed_counts *sum, struct feed_counts more) {
    sum->records += more.records;
    sum->used += more.used;
    sum->irrelevant += more.irrelevant;
    sum->unreadable += more.unreadable;
    if (more.first && (!sum->first || more.first < sum->first))
        sum->first = more.first;
    sum->last = MAX(sum->last, more.last);
}

static void add_reasons(json_t *sum, json_t *earlier) {
    const char *reason;
    json_t *count;
    json_object_foreach(earlier, reason, count) {
        json_int_t total = json_integer_value(count) + record_number(sum, reason);
        json_object_set_new(sum, reason, json_integer(total));
    }
}

void feed_tally_add(struct feed_tally *tally, const struct feed_reader *reader) {
    if (!feed_reader_counts(reader).records)
        return;
    feed_counts_add(&tally->counts, feed_reader_counts(reader));
    json_t *description = feed_reader_describe(reader);
    add_reasons(json_object_get(description, "reasons"),
                json_object_get(tally->description, "reasons"));
    /* One file of many may well have nothing of use. */
    if (tally->counts.used && !feed_reader_counts(reader).unreadable)
        record_set(description, "error",
                   tally->counts.unreadable
                       ? json_incref(json_object_get(tally->description, "error"))
                       : json_null());
    json_decref(tally->description);
    tally->description = description;
}

void feed_tally_retire(struct feed_tally *tally, struct feed_reader *reader) {
    if (reader)
        feed_tally_add(tally, reader);
    feed_reader_free(reader);
}

json_t *feed_tally_describe(const struct feed_tally *tally, const char *source,
                            const char *problem) {
    json_t *input = tally->description
                        ? json_copy(tally->description)
                        : json_pack("{s:s,s:n,s:n}", "kind", "feed", "format", "error");
    record_set(input, "source", json_text(source));
    record_set_count(input, "records", tally->counts.records);
    record_set_count(input, "used", tally->counts.used);
    record_set_count(input, "irrelevant", tally->counts.irrelevant);
    record_set_count(input, "unreadable", tally->counts.unreadable);
    record_set(input, "first", json_time(tally->counts.first));
    record_set(input, "last", json_time(tally->counts.last));
    record_set_known(input, "error", json_text(problem));
    return input;
}

void feed_tally_free(struct feed_tally *tally) {
    json_decref(tally->description);
}
