/* The config and rules that the engine's fuzz targets share. */
#pragma once
#include <stdlib.h>

#include "sensor/engine/engine.h"

static inline struct engine_setup load_policy(void) {
    static struct config *config;
    static struct rules *rules;
    struct error error;
    config = config ?: config_load("tests/fuzz/engine.yaml", (struct text_list){0}, &error);
    rules = rules ?: config ? rules_load(config, (struct text_list){0}, &error) : NULL;
    if (!rules)
        abort();
    config->limits.memory = 400000; /* below what a configuration may ask for */
    return (struct engine_setup){.config = config, .rules = rules};
}
