/* Finds the facts that tell of one thing: a connection, its socket, its lookup and its command. */
#pragma once
#include "sensor/engine/correlate/model.h"

void links_make(struct host_model *host, const struct evaluation *evaluation);
