#include "sensor/cli/coverage/times.h"

#include "parsers/base/timestamp.h"

enum { HOLES_IN_WORDS = 10 };

struct timeline {
    struct span reported;
    json_t *holes, *gaps;
};

static struct span overlap(struct span a, struct span b) {
    return (struct span){MAX(a.first, b.first), MIN(a.last, b.last)};
}

static nanos length_of(struct span span) {
    return MAX(span.last - span.first, 0);
}

static struct span hole_before(const struct stretches *stretches, size_t index) {
    return (struct span){stretches->items[index - 1].last, stretches->items[index].first};
}

/* How much of the span lies in holes. */
static nanos missing_from(const struct stretches *stretches, struct span span) {
    nanos missing = 0;
    for (size_t i = 1; i < stretches->count; i++)
        missing += length_of(overlap(hole_before(stretches, i), span));
    return missing;
}

static json_t *span_json(struct span span, const char *key, const char *value) {
    return json_pack("{s:o, s:o, s:s}", "start", json_time(span.first), "end", json_time(span.last),
                     key, value);
}

static void say_uncovered(json_t *gaps, const char *subject, const char *verb, struct span span) {
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];
    json_array_append_new(gaps,
                          json_sprintf("%s %s %.19sZ to %.19sZ.", subject, verb,
                                       time_format(span.first, from), time_format(span.last, to)));
}

static void add_captures(struct stretches *stretches, const json_t *inputs) {
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i), *holes = json_object_get(input, "holes");
        if (!text_equal(record_text(input, "kind"), "capture"))
            continue;
        nanos first = record_time(input, "first");
        for (size_t j = 0; j < json_array_size(holes); j++) {
            stretches_add(stretches,
                          (struct span){first, record_time(json_array_get(holes, j), "start")});
            first = record_time(json_array_get(holes, j), "end");
        }
        stretches_add(stretches, (struct span){first, record_time(input, "last")});
    }
}

/* One side's hole is listed only where it is more than the hole in `all`, which may be NULL. */
static void add_holes(struct timeline *timeline, const struct stretches *stretches,
                      const struct stretches *all, const char *side, const char *subject) {
    for (size_t i = 1; i < stretches->count; i++) {
        struct span hole = overlap(hole_before(stretches, i), timeline->reported);
        if (all ? length_of(hole) - missing_from(all, hole) <= DAY : !length_of(hole))
            continue;
        json_array_append_new(timeline->holes, span_json(hole, "side", side));
        if (json_array_size(timeline->holes) <= HOLES_IN_WORDS)
            say_uncovered(timeline->gaps, subject, "covers", hole);
    }
}

static struct span extent(const struct stretches *stretches) {
    return (struct span){stretches->items[0].first, stretches->items[stretches->count - 1].last};
}

/* Where one side starts later or ends sooner than the other. */
static void add_uneven_ends(struct timeline *timeline, const char *subject, struct span has,
                            struct span lacks) {
    const struct span ends[] = {{has.first, MIN(lacks.first, has.last)},
                                {MAX(lacks.last, has.first), has.last}};
    bool apart = has.first > lacks.last + HOUR || has.last < lacks.first - HOUR;
    for (size_t i = 0; i < COUNT(ends); i++) {
        struct span end = overlap(ends[i], timeline->reported);
        if (length_of(end) > HOUR || (apart && end.last >= end.first))
            say_uncovered(timeline->gaps, subject, "covers", end);
    }
}

/* Gives the reported time that no input covers. */
static nanos compare_inputs(struct timeline *timeline, const struct coverage *coverage) {
    const struct stretches *feeds = coverage->feed_times;
    struct stretches captures = {0}, all = {0};
    add_captures(&captures, coverage->inputs);
    add_captures(&all, coverage->inputs);
    for (size_t i = 0; i < feeds->count; i++)
        stretches_add(&all, feeds->items[i]);
    add_holes(timeline, &all, NULL, "all", "No input");
    add_holes(timeline, feeds, &all, "feed", "No feed");
    add_holes(timeline, &captures, &all, "capture", "No capture");
    size_t holes = json_array_size(timeline->holes);
    if (holes > HOLES_IN_WORDS)
        json_array_append_new(timeline->gaps,
                              json_sprintf("Further holes of over a day in the inputs: %zu.",
                                           holes - HOLES_IN_WORDS));
    if (captures.count && feeds->count && !coverage->shares_store) {
        add_uneven_ends(timeline, "No feed", extent(&captures), extent(feeds));
        add_uneven_ends(timeline, "No capture", extent(feeds), extent(&captures));
    }
    nanos missing = missing_from(&all, timeline->reported);
    stretches_free(&captures);
    stretches_free(&all);
    return missing;
}

void coverage_add_times(json_t *record, json_t *gaps, const struct coverage *coverage) {
    struct span read = coverage->read;
    struct timeline timeline = {{MAX(read.first, coverage->since), read.last}, json_array(), gaps};
    bool any = read.first && timeline.reported.first <= read.last;
    json_t *left_out = json_null();
    if (read.first && coverage->since > read.first) {
        struct span early = {read.first, MIN(coverage->since, read.last)};
        left_out = span_json(early, "cause", coverage->since_cause);
        say_uncovered(gaps, coverage->since_cause, "leaves out the input from", early);
    }
    nanos missing = any && coverage->feed_times ? compare_inputs(&timeline, coverage) : 0;
    record_set(record, "start", json_time(any ? timeline.reported.first : 0));
    record_set(record, "end", json_time(any ? read.last : 0));
    record_set(record, "since", json_time(coverage->since));
    record_set(record, "until", json_time(coverage->until));
    record_set_count(record, "covered_seconds",
                     any ? (uint64_t)((length_of(timeline.reported) - missing) / SECOND) : 0);
    record_set(record, "left_out", left_out);
    record_set(record, "holes", timeline.holes);
}
