#include <stdlib.h>
#include <string.h>

#include "parsers/base/buffer.h"
#include "sensor/network/flows/turns.h"
#include "tests/unit/unit.h"

static const nanos origin = 1000 * DAY;

/* A packet is its direction, size and millisecond, as in ">1448@20"; "x10" repeats it.
 * A turn is "REQUEST/REPLY@START-END", then "~" where the next may have overlapped it, and a "'"
 * for each handshake before it. */
static struct row {
    const char *name, *packets, *want;
    enum protocol protocol;
} rows[] = {
    {"requests and replies alternate", ">1000@0x9 <500@900 <500@1000 >1000@3000x12 <700@4000",
     "9000/1000@0-1000 12000/700@3000-4000"},
    {"a resumed handshake is no part of the request", ">1800@0 <200@20 >1000@21x9 <500@900",
     "1800/200@0-20~ 9000/500@21-900'"},
    {"session tickets do not split a request", ">1000@0x9 <570@40 >1000@41x9 <500@900",
     "18000/500@0-900"},
    {"window updates are no reply", ">1000@0x9 <35@40 <35@80 >900@81 <500@900", "9900/500@0-900"},
    {"window updates are no request", ">1000@0x9 <900@900 >35@950 <900@1500", "9000/1800@0-1500"},
    {"a request's short tail counts", ">1000@0x9 >31@0 <500@900", "9031/500@0-900"},
    {"a retransmission timeout does not split a request", ">1448@0x9 >1000@1200 <500@2000",
     "14032/500@0-2000"},
    {"nor does a late window update", ">1000@0x65 >500@0 <35@1500 >1000@1510x9 <500@3000",
     "74500/500@0-3000"},
    {"pings do not prolong a reply", ">1000@0x9 <500@900 <24@905 >39@9000 <39@9020",
     "9000/524@0-905"},
    {"a request amid a stream takes over at its start", ">1000@0x9 <500@900 >2000@1000 <500@1100",
     "9000/500@0-900~ 2000/500@1000-1100"},
    {"so does one before the reply", ">1000@0x9 >400@0 >1000@800x7 <500@2000",
     "9400/0@0-800~ 7000/500@800-2000"},
    {"QUIC's acknowledgements are no turns", ">1200@0x9 <110@30 <1200@900x2 >110@910 <300@1000",
     "10800/2700@0-1000", PROTOCOL_QUIC},
    {"time that runs backwards stands still", ">1000@500x9 <500@100", "9000/500@500-500"},
    {"a compressed stream is all small packets",
     ">150@0 <33@4 <33@5 <31@700 <31@800 <31@900 <31@1000 <31@1100 >140@1600",
     "150/62@0-1100 140/0@1600-1600"},
    {"keep-alives are no stream", ">150@0 <33@1000 <33@2000 <33@3000 <33@4000 <33@5000",
     "150/0@0-0"},
    {"an upgrade is a second handshake",
     ">500@0 <3000@20 >900@21 <700@50 >1000@400x9 <500@900 >200@2000",
     "500/3000@0-20~ 900/700@21-50' 9000/500@400-900'' 200/0@2000-2000"},
    {"a hello's short tail is a handshake too", ">23@0 <3000@20 >900@21 <700@50 >1000@400x9",
     "900/700@21-50' 9000/0@400-400''"},
    {"a model's answer is no handshake", ">500@0 <3000@20 >900@21 <700@2000 >1000@3000x9",
     "500/3000@0-20~ 900/700@21-2000' 9000/0@3000-3000'"},
    {"a server alone makes no turn", "<1448@0x20 >35@5", ""},
};

static void describe(struct buffer *out, const struct turn *turn) {
    buffer_printf(out, "%s%d/%d@%d-%d%s%.*s", out->size ? " " : "", (int)turn->request_bytes,
                  (int)turn->reply_bytes, (int)((turn->request_start - origin) / MILLISECOND),
                  (int)((turn->reply_end - origin) / MILLISECOND), turn->overlapped_at ? "~" : "",
                  (int)turn->handshakes, "''''");
}

static void check_row(void **state) {
    const struct row *row = *state;
    struct turn_meter meter = {0};
    struct turn turn;
    struct buffer got = {0};
    buffer_add_text(&got, "");
    for (char *at = (char *)row->packets; *at; at += *at == ' ') {
        bool from_client = *at == '>';
        uint32_t size = (uint32_t)strtoul(at + 1, &at, 10);
        nanos time = origin + strtol(at + 1, &at, 10) * MILLISECOND;
        for (long count = *at == 'x' ? strtol(at + 1, &at, 10) : 1; count > 0; count--)
            if (turn_meter_add(&meter, row->protocol, from_client, size, time, &turn))
                describe(&got, &turn);
    }
    if (turn_meter_flush(&meter, &turn))
        describe(&got, &turn);
    assert_string_equal(got.data, row->want);
    buffer_free(&got);
}

static void a_model_gets_longer_to_start_than_to_go_on(void **state) {
    (void)state;
    struct turn_meter meter = {0};
    struct turn turn;
    assert_int_equal(turn_meter_deadline(&meter), TIME_NEVER);
    turn_meter_add(&meter, PROTOCOL_TLS, true, 9000, origin, &turn);
    assert_int_equal(turn_meter_deadline(&meter), origin + 2 * MINUTE);
    turn_meter_add(&meter, PROTOCOL_TLS, false, 2000, origin + SECOND, &turn);
    assert_int_equal(turn_meter_deadline(&meter), origin + 31 * SECOND);
    assert_true(turn_meter_flush(&meter, &turn));
    assert_int_equal(turn_meter_deadline(&meter), TIME_NEVER);
}

int main(void) {
    struct CMUnitTest tests[COUNT(rows) + 1] = {
        cmocka_unit_test(a_model_gets_longer_to_start_than_to_go_on)};
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[1 + i] = (struct CMUnitTest){rows[i].name, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
