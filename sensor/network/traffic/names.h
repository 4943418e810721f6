/* DNS: lookups that matter, and each client's answers, which name its unnamed connections. */
#pragma once
#include "sensor/facts/answers.h"
#include "sensor/network/traffic/reporter.h"

void names_observe_lookup(struct reporter *reporter, struct answer_cache *answers,
                          const struct observation *observation);
/* Where the fact shows no name, gives it what its client last looked up to get that server. */
void names_fill_in(const struct answer_cache *answers, struct fact *fact);
