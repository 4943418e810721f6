#include "parsers/packet/fragments.h"

#include "tests/unit/unit.h"

enum { UNITS = 40, UNIT = 8, SIZE = UNITS * UNIT, SEEDS = 300 };

static struct segment fragment(uint32_t id, size_t offset, const uint8_t *bytes, size_t size) {
    return (struct segment){.payload = bytes,
                            .captured = (uint32_t)size,
                            .length = (uint32_t)size,
                            .ip_id = id,
                            .fragment_offset = (uint16_t)offset,
                            .more_fragments = offset + size < SIZE};
}

static void it_joins_at_the_last_hole_and_the_first_copy_wins(void **state) {
    (void)state;
    struct fragments *fragments = fragments_new(4, 1);
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        uint8_t expected[SIZE] = {0}, bytes[SIZE];
        struct segment piece;
        for (size_t missing = SIZE, number = 1; missing; number = number % 255 + 1) {
            size_t first = random_below(&random, UNITS);
            size_t size = UNIT * (1 + random_below(&random, MIN(UNITS - first, 9)));
            memset(bytes, (int)number, size);
            for (size_t i = first * UNIT; i < first * UNIT + size; i++) {
                missing -= !expected[i];
                expected[i] = expected[i] ? expected[i] : (uint8_t)number;
            }
            piece = fragment(seed, first * UNIT, bytes, size);
            assert_int_equal(fragments_add(fragments, &piece, SECOND), missing == 0);
        }
        assert_int_equal(piece.captured, SIZE);
        assert_memory_equal(piece.payload, expected, SIZE);
    }
    assert_int_equal(fragments_unfinished(fragments), 0);
    fragments_free(fragments);
}

static bool add_half(struct fragments *fragments, uint32_t id, size_t half, nanos now) {
    static const uint8_t bytes[SIZE / 2];
    struct segment piece = fragment(id, half * sizeof bytes, bytes, sizeof bytes);
    return fragments_add(fragments, &piece, now);
}

static void old_and_crowded_out_datagrams_are_forgotten(void **state) {
    (void)state;
    struct fragments *fragments = fragments_new(2, 1);
    for (uint32_t id = 1; id <= 3; id++)
        assert_false(add_half(fragments, id, 0, 0));
    assert_true(add_half(fragments, 2, 1, FRAGMENTS_TIMEOUT));
    assert_false(add_half(fragments, 1, 1, 0));
    assert_false(add_half(fragments, 3, 1, FRAGMENTS_TIMEOUT + 1));
    fragments_free(fragments);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_joins_at_the_last_hole_and_the_first_copy_wins),
        cmocka_unit_test(old_and_crowded_out_datagrams_are_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
