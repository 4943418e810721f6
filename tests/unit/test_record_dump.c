#include <stdlib.h>

#include "sensor/base/record.h"
#include "tests/unit/unit.h"

static void assert_dumps_as_jansson(json_t *value) {
    struct buffer ours = {0};
    record_dump(value, &ours);
    char *theirs = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    assert_string_equal(ours.data, theirs);
    free(theirs);
    buffer_free(&ours);
    json_decref(value);
}

static void every_kind_of_value_and_character(void **state) {
    (void)state;
    assert_dumps_as_jansson(json_loads("{\"b\":[1,-2,0.5,true,false,null,[],{},[[\"\"]]],"
                                       "\"a\":{\"\\u00e9\":\"\\ud83d\\ude00\\u0000\"}}",
                                       JSON_ALLOW_NUL, NULL));
    for (int byte = 1; byte < 0x80; byte++) {
        char text[] = {'a', (char)byte, '\0'};
        assert_dumps_as_jansson(json_pack("{ss}", text, text));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_value_and_character)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
