/* Community ID version 1 with seed 0: the flow hash that Zeek, Suricata and others also log. */
#pragma once
#include "parsers/base/ip.h"

enum { COMMUNITY_ID_SIZE = 31 };

/* The order of `a` and `b` does not matter. */
void community_id(uint8_t transport, struct endpoint a, struct endpoint b,
                  char out[COMMUNITY_ID_SIZE]);
