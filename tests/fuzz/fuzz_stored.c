/* Whatever Redis or a state file may hold: sized facts for a host and an address, and the same
 * bytes as saved process trees. */
#include <stdlib.h>

#include "sensor/store/memory.h"
#include "tests/fuzz/policy.h"

#define NOW (1791190800 * SECOND)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct error error;
    struct engine_setup setup = load_policy();
    struct store *store = setup.store = memory_store_new(DAY);
    setup.live = true;
    struct engine *engine = engine_new(&setup, NOW);
    struct cursor in = cursor_of(data, size);
    if (!engine_restore(engine, in, &error) && !error.text[0])
        abort();
    cursor_unpack_number(&in);
    for (uint64_t id = 0; in.left; id++) {
        struct cursor bytes = cursor_take(&in, cursor_unpack_number(&in));
        struct store_entry entries[] = {{"h:dev", id, 1, bytes, NOW, true},
                                        {"a:default/10.20.1.1", ~id, 1, bytes, NOW, false}};
        store->ops->append(store, (struct store_entries){entries, COUNT(entries)});
    }
    engine_advance(engine, NOW);
    engine_finish(engine, NOW + 2 * DAY);
    engine_free(engine);
    store->ops->free(store);
    return 0;
}
