/* The flow table and the hash set, against plain arrays. */
#include "sensor/network/flows/flow_table.h"

#include "sensor/network/flows/hash_set.h"
#include "sensor/network/flows/intake.h"
#include "tests/unit/unit.h"

enum { PORTS = 3000, STEPS = 60000 };

struct model {
    struct flow_table table;
    struct flow *flows[PORTS];
    uint32_t due[PORTS], now;
};

/* Few values, at the table's end, so that runs are long and wrap around. */
static uint32_t poor_hash(size_t port) {
    return UINT32_MAX - (uint32_t)(port % 97);
}

static void visit(void *context, struct flow *flow) {
    struct model *model = context;
    size_t port = flow->ports[CLIENT];
    assert_int_equal(model->due[port], model->now);
    model->due[port] = NEVER_DUE;
    if (port % 2) {
        flow_table_remove(&model->table, flow, poor_hash(port));
        model->flows[port] = NULL;
    }
}

static void step(struct model *model, uint64_t *random) {
    size_t port = 1 + random_below(random, PORTS - 1);
    struct segment reply = {.destination_port = (uint16_t)port, .transport = TRANSPORT_TCP};
    enum side sender = CLIENT;
    struct flow *guess = model->flows[random_below(random, 2) ? port : port - 1];
    struct flow *flow = flow_table_find(&model->table, poor_hash(port), guess, &reply, &sender);
    assert_ptr_equal(flow, model->flows[port]);
    if (flow) {
        assert_int_equal(sender, SERVER);
    } else if ((flow = model->flows[port] = flow_table_add(&model->table, poor_hash(port)))) {
        flow->ports[CLIENT] = (uint16_t)port;
        flow->transport = TRANSPORT_TCP;
        model->due[port] = NEVER_DUE;
    } else {
        assert_int_equal(model->table.count, model->table.capacity);
        flow = flow_table_next_victim(&model->table);
        model->flows[flow->ports[CLIENT]] = NULL;
        flow_table_remove(&model->table, flow, poor_hash(flow->ports[CLIENT]));
        return;
    }
    uint32_t due = model->now + 1 + (uint32_t)random_below(random, 20);
    flow_table_wake(&model->table, flow, due);
    model->due[port] = MIN(model->due[port], due);
}

static void flows_are_found_and_their_timers_run_on_time(void **state) {
    (void)state;
    static struct model model;
    uint64_t random = 1;
    assert_true(flow_table_init(&model.table, 200 * 1024));
    for (size_t i = 1; i <= STEPS; i++) {
        step(&model, &random);
        if (i % 200)
            continue;
        if (model.table.next_due <= ++model.now)
            flow_table_visit_due(&model.table, model.now, visit, &model);
        for (size_t port = 0; port < PORTS; port++)
            assert_true(!model.flows[port] || model.due[port] > model.now);
    }
    flow_table_free(&model.table);
}

static void a_hash_set_forgets_only_at_its_cap(void **state) {
    (void)state;
    struct hash_set set;
    assert_true(hash_set_init(&set, 1 << 20));
    uint64_t random = 1, again = 1;
    for (size_t i = 0; i < 30000; i++)
        assert_true(hash_set_add(&set, random_next(&random)));
    for (size_t i = 0; i < 30000; i++)
        assert_false(hash_set_add(&set, random_next(&again)));
    for (size_t i = 0; i < 200000; i++)
        assert_true(hash_set_add(&set, random_next(&random)));
    assert_in_range((set.mask + 1) * sizeof *set.slots, 0, 1 << 20);
    hash_set_free(&set);
}

/* These all collide under a hash that adds or XORs the fields. */
static void related_flows_spread_over_the_table(void **state) {
    (void)state;
    enum { BUCKETS = 1024, FLOWS = 32 * BUCKETS };
    unsigned counts[BUCKETS] = {0};
    struct hash_key key = hash_key_secret();
    for (uint32_t i = 0; i < FLOWS; i++) {
        struct ip a = ip_from_v4((uint8_t[]){10, 0, (uint8_t)(i >> 8), (uint8_t)i});
        struct ip b = ip_from_v4((uint8_t[]){11, 0, (uint8_t)(i >> 8), (uint8_t)i});
        uint32_t hash = flow_hash(&key, &a, (uint16_t)i, &b, (uint16_t)-i);
        assert_int_equal(hash, flow_hash(&key, &b, (uint16_t)-i, &a, (uint16_t)i));
        assert_in_range(++counts[hash % BUCKETS], 1, 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flows_are_found_and_their_timers_run_on_time),
        cmocka_unit_test(a_hash_set_forgets_only_at_its_cap),
        cmocka_unit_test(related_flows_spread_over_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
