/* Finds the facts that tell of one thing: a connection, its socket, its lookup and its command. */
#include "parsers/base/text.h"
#include "sensor/base/table.h"
#include "sensor/correlate/model.h"

/* Without the client's port, only nearness in time tells one connection from another. */
#define PORTLESS_SLACK (5 * SECOND)
/* How long the wire may take to name a connection that a socket record has shown. */
#define NAMING_WAIT (15 * SECOND)
#define COMMAND_REACH MINUTE

struct clue_list {
    struct clue **items;
    size_t count;
};

static bool names_a_process(const struct fact *fact) {
    return fact->process.pid || fact->process.name || fact->root.agent;
}

static bool same_process(const struct fact *a, const struct fact *b) {
    return a->process.pid == b->process.pid && text_equal(a->root.agent, b->root.agent) &&
           (a->process.pid || text_equal(a->process.name, b->process.name));
}

static struct clue_list *list_at(struct table *index, struct socket_key key) {
    return table_get(index, &key, sizeof key, sizeof(struct clue_list), NULL);
}

static nanos start_of(const struct fact *fact) {
    return fact->net.start ?: fact->cited.time;
}

/* Two sensors or tools may report one connection, and each listing repeats a socket. */
static bool repeats(const struct fact *earlier, const struct fact *later) {
    if (later->kind == FACT_SOCKET)
        return same_process(earlier, later) &&
               ((later->flags & FACT_LISTED) ||
                (later->net.client.port &&
                 time_apart(earlier->cited.time, later->cited.time) <= CLOCK_SLACK));
    return text_equal(earlier->net.name, later->net.name) &&
           time_apart(start_of(earlier), start_of(later)) <= CLOCK_SLACK &&
           ip_equal(earlier->net.client.ip, later->net.client.ip);
}

static void index_kind(struct host_model *host, enum fact_kind kind, struct table *index,
                       struct arena *arena) {
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        if (clue->fact->kind != kind)
            continue;
        struct clue_list *list = list_at(index, socket_key_of(&clue->fact->net));
        struct clue *last = list->count ? list->items[list->count - 1] : NULL;
        if (last && repeats(last->fact, clue->fact))
            clue->merged_into = last->merged_into ?: last;
        if (kind == FACT_SOCKET || !clue->merged_into)
            ARENA_PUSH(arena, list->items, list->count, clue);
    }
}

static struct clue *nearest_socket(struct table *sockets, struct socket_key key, nanos start,
                                   nanos slack, nanos listing_reach) {
    const struct clue_list *list = table_find(sockets, &key, sizeof key);
    struct clue *best = NULL;
    for (size_t i = 0; list && i < list->count; i++) {
        struct clue *socket = list->items[i];
        nanos delay = socket->moment - start;
        if (delay >= -slack && delay <= (socket->flags & FACT_LISTED ? listing_reach : slack) &&
            (!best || time_apart(socket->moment, start) < time_apart(best->moment, start)))
            best = socket;
    }
    return best;
}

static void find_owner(struct clue *clue, struct table *sockets, nanos skew) {
    struct socket_key key = socket_key_of(&clue->fact->net);
    nanos start = start_of(clue->fact);
    struct clue *socket = nearest_socket(sockets, key, start, skew, DAY);
    key.client_port = 0;
    socket = socket ?: nearest_socket(sockets, key, start, PORTLESS_SLACK, skew);
    if (!socket)
        return;
    clue->owner = socket->owner;
    clue->sandbox = clue->sandbox ?: socket->sandbox;
    if (clue->owner)
        clue->flags &= ~(uint32_t)(FACT_SHARED_ADDRESS | FACT_CONTESTED);
    if (socket->merged_into && socket->merged_into->fact->kind == FACT_SOCKET)
        socket = socket->merged_into;
    if (clue->fact->kind == FACT_CONNECTION && !socket->merged_into)
        socket->merged_into = clue;
}

static void link_sockets(struct host_model *host, const struct occasion *occasion) {
    struct table sockets = {0}, connections = {0};
    index_kind(host, FACT_SOCKET, &sockets, occasion->arena);
    index_kind(host, FACT_CONNECTION, &connections, occasion->arena);
    for (size_t i = 0; i < host->clue_count && sockets.count; i++) {
        struct clue *clue = &host->clues[i];
        if (clue->fact->kind >= FACT_CONNECTION && clue->fact->kind <= FACT_LOOP &&
            !clue->merged_into)
            find_owner(clue, &sockets, occasion->policy->config->limits.max_skew);
    }
    table_free(&sockets);
    table_free(&connections);
}

static bool follows_lookup(const struct clue *lookup, const struct clue *clue) {
    enum fact_kind kind = clue->fact->kind;
    if (clue->merged_into || (kind != FACT_CONNECTION && kind != FACT_SOCKET) ||
        !text_equal(lookup->fact->net.name, clue->fact->net.name))
        return false;
    /* A browser looks names up in one process and connects in another. */
    return !lookup->owner || !clue->owner || same_process(lookup->fact, clue->owner->fact) ||
           (text_equal(lookup->fact->root.agent, clue->owner->fact->root.agent) &&
            lookup->fact->root.pid == clue->owner->fact->root.pid);
}

static bool repeats_lookup(const struct clue *lookup, const struct clue *other) {
    return other != lookup && other->fact->kind == FACT_LOOKUP && !other->merged_into &&
           text_equal(lookup->fact->net.name, other->fact->net.name) &&
           time_apart(lookup->moment, other->moment) <= CLOCK_SLACK &&
           (lookup->owner
                ? other < lookup && other->owner && same_process(lookup->fact, other->fact)
                : other->owner || other < lookup);
}

static struct clue *find_near(struct host_model *host, struct clue *lookup, nanos reach,
                              bool (*fits)(const struct clue *lookup, const struct clue *other)) {
    struct clue *each = lookup, *end = host->clues + host->clue_count;
    while (each > host->clues && each[-1].moment >= lookup->moment - CLOCK_SLACK)
        each--;
    for (; each < end && each->moment <= lookup->moment + reach; each++)
        if (fits(lookup, each))
            return each;
    return NULL;
}

static void wait_for_more(struct host_model *host, const struct occasion *occasion,
                          struct clue *clue, nanos wait) {
    nanos until = MIN(clue->moment, clue->fact->received) + wait;
    clue->pending = occasion->live && !occasion->last && occasion->now < until;
    if (clue->pending)
        host->next_change = MIN(host->next_change, until);
}

static void link_lookup(struct host_model *host, const struct occasion *occasion,
                        struct clue *lookup) {
    const struct fact *fact = lookup->fact;
    /* A lookup at a resolver that a sandbox may not use is egress in itself. */
    const struct sandbox *sandbox =
        lookup->sandbox ? config_sandbox_named(occasion->policy->config, lookup->sandbox) : NULL;
    if (sandbox && boundary_judge(occasion->policy, sandbox, fact) == BOUNDARY_OUTSIDE)
        return;
    struct clue *connection = find_near(host, lookup, LOOKUP_WAIT, follows_lookup);
    if (connection && !connection->owner && !(connection->flags & FACT_SHARED_ADDRESS))
        connection->owner = lookup->owner;
    lookup->merged_into = connection ?: find_near(host, lookup, CLOCK_SLACK, repeats_lookup);
    if (!lookup->merged_into && !fact->root.agent && fact->net.provider)
        wait_for_more(host, occasion, lookup, LOOKUP_WAIT);
}

/* A client's command says what it destroys, and its connection says where. */
static void link_command(struct host_model *host, struct clue *command) {
    const struct clue *end = host->clues + host->clue_count;
    struct clue *each = command;
    while (each > host->clues && each[-1].moment >= command->moment - CLOCK_SLACK)
        each--;
    for (nanos until = command->moment + COMMAND_REACH; each < end && each->moment <= until;
         each++) {
        if (!each->fact->asset || !each->owner || each->merged_into || !clue_is_traffic(each) ||
            !same_process(command->fact, each->owner->fact))
            continue;
        if (each->fact->kind == FACT_STATEMENT)
            each->flags |= FACT_ECHO;
        else if (!command->fact->asset && each->fact->kind != FACT_LOOKUP)
            each->command = command;
    }
}

void links_make(struct host_model *host, const struct occasion *occasion) {
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        const struct fact *fact = clue->fact;
        /* A bare name such as "node" could be the agent's own process. */
        bool telling = fact->process.pid || fact->root.agent || (fact->flags & FACT_EXPLAINED);
        if (names_a_process(fact) && (telling || !clue_is_traffic(clue)))
            clue->owner = clue;
    }
    link_sockets(host, occasion);
    for (size_t i = 0; i < host->clue_count; i++) {
        struct clue *clue = &host->clues[i];
        const struct fact *fact = clue->fact;
        if (fact->kind == FACT_LOOKUP)
            link_lookup(host, occasion, clue);
        if (fact->kind == FACT_ACTION && fact->signal == SIGNAL_DESTRUCTIVE && fact->process.pid)
            link_command(host, clue);
        if (fact->kind == FACT_SOCKET && fact->sandbox && !clue->merged_into &&
            host_covers(host, COVERS_WIRE, NULL, clue->moment, clue->moment))
            wait_for_more(host, occasion, clue, NAMING_WAIT);
    }
}
