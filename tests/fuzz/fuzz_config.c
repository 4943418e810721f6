#include "sensor/policy/config/config.h"
#include "tests/fuzz/memory_file.h"

static void check(const char *path, struct text_list sets) {
    struct error error = {""};
    struct config *config = config_load(path, sets, &error);
    if (!config && !*error.text)
        abort();
    if (config) {
        struct ip ip = ip_from_v4((const uint8_t[]){10, 90, 0, 7});
        config_host(config, ip);
        config_asset(config, "db.prod.corp.example", ip);
        config_in_scope(config, "dev-01", NULL);
        config_sandbox_of_container(config, "lemans-1", NULL);
        config_freeze(config, DAY);
    }
    config_free(config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check(memory_file(data, size), (struct text_list){0});
    /* And each of the first lines as a --set. */
    char *text = strndup((const char *)data, size), *rest = text;
    const char *sets[4];
    size_t count = 0;
    while (rest && count < COUNT(sets))
        sets[count++] = strsep(&rest, "\n");
    check(NULL, (struct text_list){sets, count});
    free(text);
    return 0;
}
