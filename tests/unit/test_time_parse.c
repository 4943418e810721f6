#include <string.h>

#include "parsers/base/timestamp.h"
#include "tests/unit/unit.h"

#define NINE (1791190812 * SECOND) /* 2026-10-05T09:00:12Z */
#define MIDNIGHT (1791158400 * SECOND)

static struct row {
    const char *text;
    enum time_status status;
    nanos time;
} rows[] = {
    {"2026-10-05T09:00:12Z", TIME_OK, NINE},
    {" 2026-10-05 09:00:12 ", TIME_OK, NINE},
    {"2026-10-05t09:00:12.123456789123z", TIME_OK, NINE + 123456789},
    {"2026-10-05 09:00:12,5", TIME_OK, NINE + SECOND / 2},
    {"2026-10-05T14:30:12+05:30", TIME_OK, NINE},
    {"2026-10-05T05:00:12.000000-0400", TIME_OK, NINE},
    {"2026-10-05 11:00:12+02", TIME_OK, NINE},
    {"2026-10-05 11:00:12 +0200 CEST", TIME_OK, NINE},
    {"2026-10-05 09:00:12 UTC", TIME_OK, NINE},
    {"2026-10-05 09:00", TIME_OK, NINE - 12 * SECOND},
    {"2026-10-05", TIME_OK, MIDNIGHT},
    {"20261005", TIME_OK, MIDNIGHT},
    {"20261005T090012Z", TIME_OK, NINE},
    {"20261005090012", TIME_OK, NINE},
    {"2026/10/05 9:00:12 AM", TIME_OK, NINE},
    {"2026/10/05 12:00:00 AM", TIME_OK, MIDNIGHT},
    {"05.10.2026 09:00:12", TIME_OK, NINE},
    {"5 October 2026 09:00:12", TIME_OK, NINE},
    {"05/Oct/2026:09:00:12 +0000", TIME_OK, NINE},
    {"Oct 5, 2026 @ 09:00:12.000", TIME_OK, NINE},
    {"Mon Oct  5 09:00:12 2026 UTC", TIME_OK, NINE},
    {"Mon Oct  5 09:00:12 UTC 2026", TIME_OK, NINE},
    {"Mon, 05 Oct 2026 09:00:12 GMT", TIME_OK, NINE},
    {"15/10/2026 09:00:12", TIME_OK, NINE + 10 * DAY},
    {"10/15/2026 9:00:12 PM", TIME_OK, NINE + 10 * DAY + 12 * HOUR},
    {"10/10/2026", TIME_OK, MIDNIGHT + 5 * DAY},
    {"1791190812", TIME_OK, NINE},
    {"1791190812.25", TIME_OK, NINE + SECOND / 4},
    {"1791190812000", TIME_OK, NINE},
    {"1791190812000000", TIME_OK, NINE},
    {"1791190812000000001", TIME_OK, NINE + 1},
    {"1.791190812E+12", TIME_OK, NINE},
    {"05/10/2026 09:00:12", TIME_AMBIGUOUS, 0},
    {"15/10/26", TIME_AMBIGUOUS, 0},
    {"46300.375", TIME_AMBIGUOUS, 0},
    {"0", TIME_OUT_OF_RANGE, 0},
    {"-5", TIME_OUT_OF_RANGE, 0},
    {"99999999999", TIME_OUT_OF_RANGE, 0},
    {"99999999999999999999999", TIME_OUT_OF_RANGE, 0},
    {"1e999", TIME_OUT_OF_RANGE, 0},
    {"0001-01-01T00:00:00Z", TIME_OUT_OF_RANGE, 0},
    {"9999-12-31T23:59:59Z", TIME_OUT_OF_RANGE, 0},
    {"2026-02-29", TIME_NOT_A_TIME, 0},
    {"2026-10-05 09:0", TIME_NOT_A_TIME, 0},
    {"2026-10-05 25:00:00", TIME_NOT_A_TIME, 0},
    {"2026-10-05 09:00:12 IST", TIME_NOT_A_TIME, 0},
    {"yesterday", TIME_NOT_A_TIME, 0},
    {" ", TIME_NOT_A_TIME, 0},
};

static void check_row(void **state) {
    const struct row *row = *state;
    nanos time = 0;
    assert_int_equal(time_parse(row->text, strlen(row->text), &time), row->status);
    assert_int_equal(time, row->time);
}

static void formatted_times_read_back(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        nanos time = (nanos)(1 + random_next(&seed) % (TIME_MAX / 1000)) * 1000;
        char text[TIME_TEXT_SIZE];
        nanos read = 0;
        time_format(time, text);
        assert_int_equal(time_parse(text, strlen(text), &read), TIME_OK);
        assert_int_equal(read, time);
    }
}

int main(void) {
    struct CMUnitTest tests[COUNT(rows) + 1] = {cmocka_unit_test(formatted_times_read_back)};
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[i + 1] = (struct CMUnitTest){rows[i].text, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
