/* Feeds that arrive in pieces, are cut anywhere, or are read on from a saved position. */
#include <glob.h>
#include <stdio.h>

#include "parsers/feeds/command_line.h"
#include "parsers/feeds/formats/osquery_text.h"
#include "sensor/endpoint/feeds/packed.h"
#include "sensor/endpoint/feeds/reader.h"
#include "tests/unit/feed_transcript.h"
#include "tests/unit/unit.h"

enum { MAX_SAMPLE = 16384, MAX_LINES = 256 };

static void with_each_sample(void (*check)(struct cursor sample)) {
    glob_t found;
    assert_int_equal(glob("tests/fuzz/corpus/feeds/sample.*", 0, NULL, &found), 0);
    assert_int_equal(glob("tests/fuzz/corpus/feeds/utf16.*", GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        static char bytes[MAX_SAMPLE];
        FILE *file = fopen(found.gl_pathv[i], "rb");
        assert_non_null(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        assert_in_range(size, 1, sizeof bytes - 1);
        check(cursor_of(bytes, size));
    }
    globfree(&found);
}

static void check_division(struct cursor sample) {
    struct transcript whole, bytewise;
    transcript_open(&whole);
    transcript_open(&bytewise);
    transcript_read(&whole, sample, sample.left);
    transcript_read(&bytewise, sample, 1);
    assert_true(whole.used && !whole.unreadable);
    assert_true(transcripts_equal(&whole, &bytewise));
    assert_int_equal(feed_stream_position(bytewise.stream).offset, sample.left);
    transcript_close(&whole);
    transcript_close(&bytewise);
}

static void one_byte_at_a_time_gives_the_same(void **state) {
    (void)state;
    with_each_sample(check_division);
}

/* For each line, a sum over the last record that started there. */
struct seen {
    uint64_t sums[MAX_LINES];
};

static void note_event(void *context, const struct event *event) {
    struct seen *seen = context;
    struct event copy = *event;
    struct buffer packed = {0};
    copy.source = NULL;
    event_pack(&copy, &packed);
    assert_in_range(event->record, 1, MAX_LINES - 1);
    seen->sums[event->record] = 1;
    for (size_t i = 0; i < packed.size; i++)
        seen->sums[event->record] = seen->sums[event->record] * 31 + (uint8_t)packed.data[i];
    buffer_free(&packed);
}

static struct feed_reader *new_reader(struct seen *seen) {
    struct feed_source source = {.source = "feed", .host = "given", .numbered = true};
    return feed_reader_new(&source, note_event, seen);
}

static void check_resuming(struct cursor sample) {
    struct seen expected = {0}, before = {0};
    struct feed_reader *whole = new_reader(&expected), *first = new_reader(&before);
    feed_reader_add(whole, sample.at, sample.left);
    feed_reader_end(whole);
    uint64_t tried = UINT64_MAX;
    size_t tries = 0;
    for (size_t at = 0; at < sample.left; at++) {
        feed_reader_add(first, sample.at + at, 1);
        struct feed_position position = feed_reader_position(first);
        assert_true(position.offset <= at + 1);
        if (position.offset == tried)
            continue;
        tried = position.offset;
        tries++;
        struct seen both = before;
        struct feed_reader *second = new_reader(&both);
        feed_reader_resume(second, sample, position);
        feed_reader_add(second, sample.at + position.offset, sample.left - position.offset);
        feed_reader_end(second);
        assert_int_equal(feed_reader_counts(second).unreadable, 0);
        assert_memory_equal(&both, &expected, sizeof both);
        feed_reader_free(second);
    }
    assert_true(tries >= 2);
    feed_reader_free(whole);
    feed_reader_free(first);
}

static void resuming_anywhere_loses_nothing(void **state) {
    (void)state;
    with_each_sample(check_resuming);
}

static void check_cuts(const char *record) {
    for (size_t cut = 1; cut < strlen(record); cut++) {
        struct buffer text = {0};
        struct transcript transcript;
        buffer_printf(&text, "%s\n%.*s\n%s\n%s\n", record, (int)cut, record, record, record);
        transcript_open(&transcript);
        transcript_read(&transcript, cursor_of(text.data, text.size), text.size);
        assert_int_equal(transcript.used, 3);
        assert_int_equal(transcript.unreadable, 1);
        transcript_close(&transcript);
        buffer_free(&text);
    }
}

static void a_record_cut_at_any_byte_costs_only_itself(void **state) {
    (void)state;
    check_cuts("{\"class_uid\": 5001, \"a\": [{\"b\": \"\\\\\\\"{\"}, {}], \"time\": 1791190800}");
    check_cuts("{\n  \"class_uid\": 5001,\n  \"a\": [\n    {\n      \"b\": \"c\"\n    }\n  ],\n"
               "  \"time\": 1791190800\n}");
}

static void idling_ends_an_audit_event_but_no_partial_line(void **state) {
    static const char text[] = "type=SYSCALL msg=audit(1791190800.000:1): arch=c000003e syscall=59 "
                               "pid=7\ntype=SYSCALL msg=audit(1791190800.000:2): arch=c0";
    struct transcript transcript;
    (void)state;
    transcript_open(&transcript);
    feed_stream_add(transcript.stream, cursor_of(text, sizeof text - 1));
    assert_int_equal(transcript.used, 0);
    assert_int_equal(feed_stream_position(transcript.stream).offset, 0);
    feed_stream_idle(transcript.stream);
    assert_string_equal(transcript.outcomes.data, "1 used\n");
    assert_int_equal(feed_stream_position(transcript.stream).offset, strcspn(text, "\n") + 1);
    transcript_close(&transcript);
}

static void shuffled_words_are_put_back(void **state) {
    struct arena arena = {0};
    (void)state;
    assert_null(osquery_unshuffle(&arena, "0 1 2 3 4 5 6 7 8 9"));
    assert_string_equal(osquery_unshuffle(&arena, "0 1 10 2 3 4 5 6 7 8 9"),
                        "0 1 2 3 4 5 6 7 8 9 10");
    assert_string_equal(
        osquery_unshuffle(&arena, "0 1 10 11 12 13 14 15 16 17 18 19 2 20 21 3 4 5 6 7 8 9"),
        "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21");
    arena_free(&arena);
}

static void words_are_quoted_for_their_system(void **state) {
    static const struct {
        const char *word, *posix, *windows;
    } rows[] = {
        {"--a=b/c", "--a=b/c", "--a=b/c"},
        {"", "''", "\"\""},
        {"it's $x", "'it'\\''s $x'", "\"it's $x\""},
        {"a\\\"b", "'a\\\"b'", "\"a\\\\\\\"b\""},
        {"C:\\a b\\", "'C:\\a b\\'", "\"C:\\a b\\\\\""},
    };
    (void)state;
    for (size_t i = 0; i < 2 * COUNT(rows); i++) {
        struct buffer line = {0};
        command_add_word(&line, rows[i / 2].word, strlen(rows[i / 2].word), i % 2);
        assert_string_equal(line.data, i % 2 ? rows[i / 2].windows : rows[i / 2].posix);
        buffer_free(&line);
    }
}

static void wrapped_arguments_keep_their_bounds(void **state) {
    struct arena arena = {0};
    (void)state;
    assert_string_equal(command_from_wrapped(&arena, "p", " \"echo \"a b\" c\" d ", '"'),
                        "p 'echo \"a b\" c' d");
    assert_string_equal(command_from_wrapped(&arena, NULL, "p 'it's so' 'open", '\''),
                        "p 'it'\\''s so' ''\\''open'");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_byte_at_a_time_gives_the_same),
        cmocka_unit_test(resuming_anywhere_loses_nothing),
        cmocka_unit_test(a_record_cut_at_any_byte_costs_only_itself),
        cmocka_unit_test(idling_ends_an_audit_event_but_no_partial_line),
        cmocka_unit_test(shuffled_words_are_put_back),
        cmocka_unit_test(wrapped_arguments_keep_their_bounds),
        cmocka_unit_test(words_are_quoted_for_their_system),
    };
    built_in_catalog();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
