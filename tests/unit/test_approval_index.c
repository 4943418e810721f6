#include "sensor/engine/correlate/approval_index.h"
#include "tests/unit/unit.h"

enum { HOSTS = 3000 };

/* As `--draft-approvals` writes them. Comparing each session with all of them would be quadratic.
 */
static void one_approval_a_host_gives_a_session_few_to_compare(void **state) {
    (void)state;
    struct arena arena = {0};
    struct approval *approvals = arena_alloc(&arena, HOSTS * sizeof *approvals);
    for (size_t i = 0; i < HOSTS; i++)
        approvals[i] =
            (struct approval){.agent = "claude-code", .host = arena_printf(&arena, "ws-%zu", i)};
    struct approval_index index = approval_index_of(approvals, HOSTS, &arena);
    for (size_t i = 0; i < HOSTS; i++) {
        struct resolved_host host = {.id = approvals[i].host, .name = approvals[i].host};
        struct approval_list found =
            approval_index_find(&index, "claude-code", &host, "ana", &arena);
        size_t own = 0;
        for (size_t j = 0; j < found.count; j++)
            own += found.items[j] == &approvals[i];
        assert_int_equal(own, 1);
        assert_in_range(found.count, 1, 20);
    }
    approval_index_free(&index);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_approval_a_host_gives_a_session_few_to_compare)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
