#include "sensor/engine/correlate/operations.h"

#include "parsers/base/text.h"

#define RESULTS (FACT_SUCCEEDED | FACT_FAILED)

static bool same_statement(const struct fact *a, const struct fact *b) {
    return a->kind == FACT_STATEMENT && a->net.client.port == b->net.client.port &&
           text_equal(a->statement.verb, b->statement.verb) &&
           text_equal(a->statement.table, b->statement.table);
}

/* A record that came by two ways counts once, and an attempt gives way to its result. */
static void merge_repeats(struct host_model *host, struct linked_fact *operation) {
    EACH_NEAR(other, host, operation, COMMAND_REACH, COMMAND_REACH) {
        if (other == operation || other->merged_into || !(other->flags & FACT_FROM_SERVER) ||
            !same_statement(other->fact, operation->fact))
            continue;
        if ((operation->flags & RESULTS) == (other->flags & RESULTS)
                ? other < operation && other->moment == operation->moment
                : !(operation->flags & RESULTS) && other->moment >= operation->moment) {
            operation->merged_into = other;
            return;
        }
    }
}

/* A server knows its client's port, and not the address by which the client knows the server. */
static struct linked_fact *find_connection(struct host_model *host,
                                           const struct linked_fact *operation) {
    struct endpoint client = operation->fact->net.client;
    struct linked_fact *latest = NULL;
    for (struct linked_fact *each = host->facts;
         client.port && each < host->facts + host->fact_count &&
         each->moment <= operation->moment + CLOCK_SLACK;
         each++) {
        const struct fact *fact = each->fact;
        if ((fact->kind == FACT_CONNECTION || fact->kind == FACT_SOCKET) && !each->merged_into &&
            fact->asset && fact->net.client.port == client.port &&
            ip_equal(fact->net.client.ip, client.ip) &&
            MAX(each->moment, fact->until) >= operation->moment - CONNECTION_REACH)
            latest = each;
    }
    return latest;
}

static bool same_run(const struct fact *a, const struct fact *b) {
    return a->root.pid == b->root.pid && text_equal(a->root.agent, b->root.agent);
}

/* Gives the result to the commands that asked for it, and returns the last of them. Where the
 * connection has an owner, only its run's commands can have. */
static struct linked_fact *give_result(struct host_model *host, struct linked_fact *operation) {
    struct linked_fact *last = NULL;
    EACH_NEAR(each, host, operation, COMMAND_REACH, COMMAND_REACH) {
        if (!operation_fits_command(operation->fact, each->fact) ||
            (operation->owner && !same_run(operation->owner->fact, each->fact)))
            continue;
        each->flags |= operation->flags & RESULTS;
        last = each;
    }
    return last;
}

static void join(struct host_model *host, struct linked_fact *operation) {
    struct linked_fact *connection = find_connection(host, operation);
    operation->owner = connection ? connection->owner : NULL;
    struct linked_fact *command = give_result(host, operation);
    operation->owner = operation->owner ?: command;
    operation->joined = connection ?: command;
    if (!operation->joined)
        return;
    operation->fact->asset = operation->joined->fact->asset;
    operation->flags |= (operation->joined->flags & FACT_BACKUP) | (command ? FACT_ECHO : 0);
    EACH_NEAR(other, host, operation, COMMAND_REACH, COMMAND_REACH)
        if (!(other->flags & FACT_FROM_SERVER) && same_statement(other->fact, operation->fact))
            operation->flags |= FACT_ECHO; /* the wire showed it too */
}

void operations_join(struct host_model *host) {
    for (struct linked_fact *each = host->facts; each < host->facts + host->fact_count; each++) {
        if (!(each->flags & FACT_FROM_SERVER))
            continue;
        each->fact->asset = NULL; /* an earlier evaluation's may have been stored */
        merge_repeats(host, each);
        if (!each->merged_into)
            join(host, each);
    }
}
