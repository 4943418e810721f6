#pragma once
#include "sensor/base/record.h"

enum { RARE_BELOW = 3 };

static inline json_t *prevalence_json(uint64_t hosts, nanos first_seen) {
    return json_pack("{s:I,s:b,s:o}", "hosts", (json_int_t)hosts, "rare", hosts < RARE_BELOW,
                     "first_seen", json_time(first_seen));
}
