/* A rule file laid over the built-in ones, and then its examples. */
#include "sensor/policy/config/document.h"
#include "sensor/policy/rules/examples.h"
#include "tests/fuzz/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct error error = {""};
    struct arena arena = {0};
    const char *path = memory_file(data, size);
    struct node root;
    /* fuzz_config covers what is no YAML, without the cost of loading the built-in rules. */
    if (document_load(path, &arena, &root, &error)) {
        struct config *config = config_load(NULL, (struct text_list){0}, &error);
        struct rules *rules = rules_load(config, (struct text_list){&path, 1}, &error);
        if (rules)
            rules_run_examples(rules, false, &arena);
        else if (!*error.text)
            abort();
        rules_free(rules);
        config_free(config);
    }
    arena_free(&arena);
    return 0;
}
