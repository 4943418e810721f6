/* Splits a partition's facts by host, and links, groups and judges those of each. */
#pragma once
#include "sensor/engine/correlate/model.h"

struct host_models model_build(const struct partition *partition);
