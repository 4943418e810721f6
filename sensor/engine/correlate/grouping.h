/* Walks a host's linked facts in time order, and groups them into sessions. */
#pragma once
#include "sensor/engine/correlate/model.h"

void sessions_make(struct host_model *host, const struct evaluation *evaluation);
