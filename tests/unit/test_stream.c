/* TCP reassembly: seeded properties, then the rules for overlaps and holes. */
#include "sensor/network/flows/stream.h"

#include <string.h>

#include "tests/unit/unit.h"

enum { SIZE = 4000, SEGMENTS = 30, SEEDS = 500 };

struct sink {
    const struct stream *stream;
    uint32_t start;
    size_t unit; /* it consumes whole units, as a parser does whole messages */
    uint8_t bytes[SIZE];
    unsigned times_read[SIZE], gaps;
};

static size_t collect(void *context, const struct stream_view *view) {
    struct sink *sink = context;
    size_t offset = sink->stream->at - sink->start;
    size_t taken = view->last ? view->bytes.left : view->bytes.left / sink->unit * sink->unit;
    assert_in_range(offset + view->bytes.left, 0, SIZE);
    for (size_t i = 0; i < taken; i++) {
        sink->bytes[offset + i] = view->bytes.at[i];
        sink->times_read[offset + i]++;
    }
    sink->gaps += view->after_gap;
    return taken;
}

static void add(struct stream *stream, struct sink *sink, size_t offset, const void *bytes,
                size_t size) {
    struct chunk chunk = {sink->start + (uint32_t)offset, .bytes = cursor_of(bytes, size)};
    stream_add(stream, &chunk, (struct stream_reader){collect, sink});
}

static void each_byte_that_came_is_read_once_in_its_place(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        uint8_t sent[SIZE];
        bool came[SIZE] = {false};
        for (size_t i = 0; i < SIZE; i++)
            sent[i] = (uint8_t)random_next(&random);
        struct stream stream = {.at = (uint32_t)-random_below(&random, 2 * SIZE)};
        struct sink sink = {&stream, stream.at, .unit = 1 + random_below(&random, 300)};
        for (size_t i = 0; i < SEGMENTS; i++) {
            size_t offset = i % 10 == 9 ? 0 : random_below(&random, SIZE);
            size_t size = 1 + random_below(&random, MIN(SIZE - offset, 900));
            add(&stream, &sink, offset, sent + offset, size);
            memset(came + offset, true, size);
        }
        assert_int_equal(sink.gaps, 0);
        stream_flush(&stream, (struct stream_reader){collect, &sink});
        assert_int_equal(stream_memory(&stream), 0);
        unsigned holes = 0;
        for (size_t i = 0; i < SIZE; i++) {
            assert_int_equal(sink.times_read[i], came[i]);
            assert_true(!came[i] || sink.bytes[i] == sent[i]);
            holes += i > 0 && came[i] && !came[i - 1];
        }
        assert_int_equal(sink.gaps, holes);
    }
}

static void the_longer_wins_at_one_byte_and_the_first_elsewhere(void **state) {
    (void)state;
    struct stream stream = {0};
    struct sink sink = {&stream, .unit = 12};
    add(&stream, &sink, 0, "xx", 2);
    add(&stream, &sink, 0, "abcd", 4);
    add(&stream, &sink, 0, "xxx", 3);
    add(&stream, &sink, 2, "xxef", 4);
    add(&stream, &sink, 8, "xx", 2);
    add(&stream, &sink, 8, "ijkl", 4);
    add(&stream, &sink, 6, "gh", 2);
    assert_memory_equal(sink.bytes, "abcdefghijkl", 12);
    assert_int_equal(stream_memory(&stream), 0);
}

static void a_hole_is_given_up_when_too_much_waits_behind_it(void **state) {
    (void)state;
    struct stream stream = {0};
    struct sink sink = {&stream, .unit = 1};
    for (size_t i = 1; i <= STREAM_PIECES_MAX; i++)
        add(&stream, &sink, i, "a", 1);
    assert_int_equal(sink.times_read[1], 0);
    add(&stream, &sink, STREAM_PIECES_MAX + 1, "b", 1);
    assert_int_equal(sink.gaps, 1);
    assert_int_equal(stream.at, STREAM_PIECES_MAX + 2);
    assert_int_equal(stream_memory(&stream), 0);
}

static size_t consume_nothing(void *context, const struct stream_view *view) {
    *(size_t *)context = MAX(*(size_t *)context, view->bytes.left);
    return 0;
}

static void an_endless_message_is_dropped(void **state) {
    (void)state;
    static const uint8_t zeros[1000];
    struct stream stream = {0};
    size_t longest = 0;
    for (uint32_t i = 0; i < 500; i++) {
        struct chunk chunk = {i * (uint32_t)sizeof zeros, .bytes = cursor_of(zeros, sizeof zeros)};
        stream_add(&stream, &chunk, (struct stream_reader){consume_nothing, &longest});
    }
    assert_in_range(longest, STREAM_HELD_MAX, STREAM_HELD_MAX + sizeof zeros);
    stream_clear(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_byte_that_came_is_read_once_in_its_place),
        cmocka_unit_test(the_longer_wins_at_one_byte_and_the_first_elsewhere),
        cmocka_unit_test(a_hole_is_given_up_when_too_much_waits_behind_it),
        cmocka_unit_test(an_endless_message_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
