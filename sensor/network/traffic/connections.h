/* Connections that matter or may come to, with their totals and database statements. */
#pragma once
#include "sensor/facts/answers.h"
#include "sensor/network/traffic/reporter.h"

struct connections {
    struct reporter *reporter;
    const struct answer_cache *answers;
    /* Private. Those from a log are `finished`, so forgetting one of them loses nothing. */
    struct table by_flow, finished, by_socket;
};

void connections_observe(struct connections *connections, const struct observation *observation);
void connections_progress(struct connections *connections, const struct observation *observation);
void connections_statement(struct connections *connections, const struct observation *observation);
/* The fact of the observation's connection, if it is kept. Valid until the next change. */
bool connections_find(const struct connections *connections, const struct observation *observation,
                      struct fact *out);
/* Reports the connection of a sandbox member's socket record, now or when it comes. */
void connections_ask(struct connections *connections, const struct fact *socket);
void connections_expire(struct connections *connections, nanos horizon);
void connections_free(struct connections *connections);
