/* A session's evidence: the first and last items of each signal, each with its citation. */
#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/wire/community_id.h"
#include "sensor/engine/alerts/render.h"

enum { CONTEXT_AT_EACH_END = 10, ECHO_SEARCH = 8 };

static void set_if_known(json_t *item, const char *key, const char *text) {
    record_set_known(item, key, json_text(text));
}

json_t *render_pid(unsigned long pid) {
    return pid && !(pid & PID_STAND_IN) ? json_integer((json_int_t)pid) : json_null();
}

static void set_citation(json_t *item, const struct citation *cited) {
    record_set(item, "time", json_time(cited->time));
    record_set(item, "source", json_text(cited->source));
    record_set(item, "record",
               cited->record ? json_integer((json_int_t)cited->record) : json_null());
}

json_t *render_container(const struct fact_container *container) {
    if (!container->id && !container->name && !container->pod)
        return json_null();
    json_t *object = json_object();
    set_if_known(object, "id", container->id);
    set_if_known(object, "name", container->name);
    set_if_known(object, "image", container->image);
    set_if_known(object, "pod", container->pod);
    set_if_known(object, "namespace", container->namespace_name);
    return object;
}

static json_t *render_ancestry(const char *lines, struct arena *arena) {
    json_t *chain = json_array();
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        char *name;
        json_t *link = json_object();
        record_set(link, "pid", render_pid(strtoul(lines, &name, 10)));
        record_set(link, "name",
                   json_text(end > name + 1 ? arena_text(arena, name + 1, (size_t)(end - name - 1))
                                            : NULL));
        json_array_append_new(chain, link);
    }
    return chain;
}

static void set_actor(json_t *item, const struct fact *actor, struct arena *arena) {
    const struct fact_process *process = &actor->process;
    set_if_known(item, "user", process->user);
    if (!text_equal(process->login_user, process->user))
        set_if_known(item, "login_user", process->login_user);
    if (process->pid || process->name) {
        json_t *object = json_object();
        record_set_known(object, "pid", render_pid(process->pid));
        set_if_known(object, "name", process->name);
        set_if_known(object, "command_line", process->command);
        set_if_known(object, "cwd", process->cwd);
        record_set(item, "process", object);
    }
    if (process->ancestry)
        record_set(item, "ancestry", render_ancestry(process->ancestry, arena));
    record_set_known(item, "container", render_container(&actor->container));
}

static json_t *render_attribution(const struct fact *fact) {
    static const char *const methods[] = {"none", "dhcp", "feed", "socket", "config", "matched"};
    json_t *object = json_object();
    set_if_known(object, "method", methods[fact->tie]);
    if (fact->tie_cited.time)
        set_citation(object, &fact->tie_cited);
    return object;
}

static void set_endpoint(json_t *item, const char *ip_key, const char *port_key,
                         struct endpoint endpoint) {
    record_set_known(item, ip_key, json_ip(endpoint.ip));
    if (endpoint.port)
        record_set_count(item, port_key, endpoint.port);
}

static void set_traffic(json_t *item, const struct fact *fact) {
    const struct fact_net *net = &fact->net;
    set_if_known(item, "protocol", protocol_name(net->protocol));
    set_if_known(item, "name", net->name);
    set_if_known(item, "provider", net->provider);
    if (net->name && fact->kind != FACT_LOOKUP)
        set_if_known(item, "named_by", fact->flags & FACT_NAMED_BY_DNS ? "dns" : "wire");
    if (net->transport)
        set_if_known(item, "transport", net->transport == TRANSPORT_UDP ? "udp" : "tcp");
    set_endpoint(item, "client_ip", "client_port", net->client);
    set_endpoint(item, "server_ip", "server_port", net->server);
    if (net->transport && net->client.port && ip_is_known(net->client.ip) &&
        ip_is_known(net->server.ip)) {
        char id[COMMUNITY_ID_SIZE];
        community_id(net->transport, net->client, net->server, id);
        set_if_known(item, "community_id", id);
    }
    set_if_known(item, "ja4", net->ja4);
    if (fact->kind == FACT_CONNECTION) {
        record_set(item, "answered", json_boolean(fact->flags & FACT_ANSWERED));
        record_set_count(item, "bytes_out", net->bytes_out);
        record_set_count(item, "bytes_in", net->bytes_in);
    }
    if (!(fact->flags & FACT_FROM_FEED) && (fact->tie || !(fact->flags & FACT_FROM_SERVER)))
        record_set(item, "attribution", render_attribution(fact));
}

static json_t *render_loop(const struct fact *fact) {
    const struct fact_loop *loop = &fact->loop;
    json_t *object = json_object(), *uploads = json_array();
    record_set(object, "start", json_time(loop->start));
    record_set(object, "last", json_time(fact->until));
    record_set_count(object, "turns", loop->turns);
    record_set_count(object, "first_request", loop->first_request);
    record_set_count(object, "largest_request", loop->largest_request);
    record_set_count(object, "bytes_uploaded", loop->bytes_uploaded);
    for (const char *at = loop->uploads, *end; at && (end = strchr(at, ' ')); at = end + 1)
        json_array_append_new(uploads, json_integer(strtoll(at, NULL, 10)));
    record_set(object, "uploads", uploads);
    set_if_known(object, "likely_agent", loop->likely_agent);
    return object;
}

/* What followed the first connection out of bounds. */
static json_t *render_went_on(const struct view *view, const struct evidence *first) {
    const struct evidence *end = view->session->evidence + view->judgement->evidence_count;
    uint64_t count = 0, bytes = 0;
    nanos last = 0;
    for (const struct evidence *piece = first + 1; piece < end; piece++) {
        const struct fact *fact = piece->linked->fact;
        if (piece->signal != SIGNAL_EGRESS || (piece->linked->flags & FACT_ECHO))
            continue;
        count += 1 + fact->folded.count;
        bytes += fact->net.bytes_out + fact->net.bytes_in + fact->folded.bytes_out +
                 fact->folded.bytes_in;
        last = MAX(last, linked_last(piece->linked));
    }
    json_t *object = json_object();
    record_set_count(object, "count", count);
    record_set_count(object, "bytes", bytes);
    record_set(object, "last", json_time(last));
    return object;
}

static void set_policy(json_t *item, const struct view *view, const struct evidence *piece) {
    const struct linked_fact *linked = piece->linked;
    const struct policy *policy = view->evaluation->policy;
    set_if_known(item, "asset", linked->fact->asset);
    if (linked->fact->asset)
        set_if_known(item, "asset_kind", linked->flags & FACT_BACKUP ? "backup" : "production");
    set_if_known(item, "sandbox", linked->sandbox);
    if (piece->signal == SIGNAL_FREEZE)
        set_if_known(item, "freeze", config_freeze(policy->config, linked->moment)->name);
    if (linked_is_traffic(linked) && (piece->signal == SIGNAL_EGRESS || !piece->signal))
        set_if_known(item, "destination", destination_class(policy, linked->fact));
    else if (piece->signal == SIGNAL_EGRESS) /* a command can show no other way out */
        set_if_known(item, "destination", "cloud-metadata");
    if (piece->signal == SIGNAL_DESTRUCTIVE || linked->fact->kind == FACT_STATEMENT)
        set_if_known(item, "result", result_name(linked));
}

static json_t *render_piece(const struct view *view, const struct evidence *piece) {
    const struct fact *fact = piece->linked->fact;
    json_t *item = json_object();
    record_set(item, "signal", json_text(signal_name(piece->signal)));
    set_citation(item, &fact->cited);
    record_set(item, "summary", json_text(word_evidence(view, piece)));
    set_if_known(item, "sensor", fact->sensor);
    set_if_known(item, "tool", fact->tool);
    set_if_known(item, "rule", fact_deed(fact).rule);
    set_actor(item, linked_actor(piece->linked), view->evaluation->arena);
    set_if_known(item, fact->flags & FACT_ON_FILE ? "path" : "object", fact_deed(fact).target);
    set_policy(item, view, piece);
    if (linked_is_traffic(piece->linked))
        set_traffic(item, fact);
    if (fact->kind == FACT_MCP)
        set_if_known(item, "mcp_server", fact->mcp.name);
    if (fact->kind == FACT_UNLISTED)
        set_if_known(item, "name", fact->net.name);
    if (piece->signal == SIGNAL_AGENT_LOOP)
        record_set(item, "loop", render_loop(fact));
    return item;
}

static int by_cited_time(const void *left, const void *right) {
    const struct evidence *a = *(const struct evidence *const *)left,
                          *b = *(const struct evidence *const *)right;
    return ORDER(a->linked->fact->cited.time, b->linked->fact->cited.time) ?: ORDER(a, b);
}

/* Of a shell's command line and the process that it started, the process tells more. */
static bool is_told_again(const struct view *view, size_t index) {
    const struct evidence *piece = &view->session->evidence[index];
    const struct fact *fact = piece->linked->fact;
    struct fact_action deed = fact_deed(fact);
    for (size_t i = index + 1; i < MIN(index + ECHO_SEARCH, view->judgement->evidence_count); i++) {
        const struct evidence *later = &view->session->evidence[i];
        const struct fact *echo = later->linked->fact;
        if (later->signal == piece->signal && (echo->flags & FACT_ECHO) && deed.rule &&
            text_equal(fact_deed(echo).rule, deed.rule) &&
            text_equal(fact_deed(echo).target, deed.target) && fact->process.ancestry &&
            echo->process.ancestry && text_starts(echo->process.ancestry, fact->process.ancestry))
            return true;
    }
    return false;
}

/* Where an agent calls a listed provider, the other hosts that it calls say nothing. */
static bool is_left_out(const struct view *view, size_t index) {
    if (view->session->evidence[index].linked->fact->kind == FACT_UNLISTED)
        return view_has(view, SIGNAL_LLM);
    return is_told_again(view, index);
}

json_t *render_evidence(const struct view *view) {
    const struct evidence *evidence = view->session->evidence, *first_egress = NULL;
    size_t totals[SIGNAL_LIMIT] = {0}, places[SIGNAL_LIMIT] = {0}, count = 0;
    const struct evidence *chosen[2 * (SIGNAL_LIMIT * KEPT_AT_EACH_END + CONTEXT_AT_EACH_END)];
    for (size_t i = 0; i < view->judgement->evidence_count; i++)
        totals[evidence[i].signal] += !is_left_out(view, i);
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        if (is_left_out(view, i))
            continue;
        enum signal signal = evidence[i].signal;
        size_t place = places[signal]++, kept = signal ? KEPT_AT_EACH_END : CONTEXT_AT_EACH_END;
        if (place < kept || totals[signal] - place <= kept)
            chosen[count++] = &evidence[i];
        if (signal == SIGNAL_EGRESS && place == 0)
            first_egress = &evidence[i];
    }
    qsort(chosen, count, sizeof(const struct evidence *), by_cited_time);
    json_t *items = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *item = render_piece(view, chosen[i]);
        if (chosen[i] == first_egress)
            record_set(item, "went_on", render_went_on(view, first_egress));
        json_array_append_new(items, item);
    }
    return items;
}
