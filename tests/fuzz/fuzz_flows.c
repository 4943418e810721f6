/* One byte of interest, then raw IP packets: a byte of pause, one of bytes cut off, and a part. The
 * tables are as small as they can be, so that evictions happen. */
#include "sensor/network/flows/flows.h"
#include "tests/fuzz/wire.h"

enum { LINK_RAW = 101, MEMORY = 128 * 1024, SMALL_PAUSES = 128 };

static void check(void *context, const struct observation *observation) {
    nanos *latest = context;
    require(observation->seen_at >= *latest && observation->time <= observation->seen_at);
    require(observation->time > 0 && observation->record > 0);
    *latest = observation->seen_at;
    struct observation *copy = observation_copy(observation);
    if (copy->name)
        require_clean_text(copy->name);
    free(copy);
}

static struct interest load_interest(void) {
    static struct network database = {{{[10] = 0xff, 0xff, 10, 90}}, 112};
    static struct asset asset = {"orders", .match = {.networks = &database, .network_count = 1}};
    static struct config config = {.assets = &asset, .asset_count = 1};
    struct error error;
    struct rules *rules = rules_load(&config, (struct text_list){0}, &error);
    require(rules);
    return (struct interest){&config, rules, .presence = true};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct interest interest;
    if (!interest.rules)
        interest = load_interest();
    struct cursor input = cursor_of(data, size);
    uint32_t options = cursor_uint(&input, 1);
    interest.every_name = options & 1;
    interest.every_connection = options & 2;
    nanos latest = 0, time = 20000 * DAY;
    struct flows *flows = flows_new(&interest, MEMORY, check, &latest);
    for (uint64_t record = 1; input.left; record++) {
        nanos pause = cursor_uint(&input, 1);
        time += pause < SMALL_PAUSES ? pause * 50 * MILLISECOND : (pause - SMALL_PAUSES) * MINUTE;
        uint32_t missing = cursor_uint(&input, 1);
        struct cursor bytes = take_part(&input);
        uint8_t *copy = exact_copy(bytes);
        uint32_t captured = (uint32_t)bytes.left;
        struct packet packet = {copy, captured, captured + missing, time, LINK_RAW, "fuzz", record};
        flows_add(flows, &packet, 1);
        free(copy);
    }
    flows_finish(flows);
    flows_free(flows);
    return 0;
}
