/* A session's evidence: the first and last items of each signal, each with its citation. */
#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/wire/community_id.h"
#include "sensor/alerts/render.h"

enum { KEPT_AT_EACH_END = 5, CONTEXT_AT_EACH_END = 10, ECHO_SEARCH = 8 };

static void set_text(json_t *item, const char *key, const char *text) {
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
    set_text(object, "id", container->id);
    set_text(object, "name", container->name);
    set_text(object, "image", container->image);
    set_text(object, "pod", container->pod);
    set_text(object, "namespace", container->namespace_name);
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
    set_text(item, "user", process->user);
    if (!text_equal(process->login_user, process->user))
        set_text(item, "login_user", process->login_user);
    if (process->pid || process->name) {
        json_t *object = json_object();
        record_set_known(object, "pid", render_pid(process->pid));
        set_text(object, "name", process->name);
        set_text(object, "command_line", process->command);
        set_text(object, "cwd", process->cwd);
        record_set(item, "process", object);
    }
    if (process->ancestry)
        record_set(item, "ancestry", render_ancestry(process->ancestry, arena));
    record_set_known(item, "container", render_container(&actor->container));
}

static json_t *render_attribution(const struct fact *fact) {
    static const char *const methods[] = {"none", "dhcp", "feed", "socket", "config"};
    json_t *object = json_object();
    set_text(object, "method", methods[fact->tie]);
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
    set_text(item, "protocol", protocol_name(net->protocol));
    set_text(item, "name", net->name);
    set_text(item, "provider", net->provider);
    if (net->name && fact->kind != FACT_LOOKUP)
        set_text(item, "named_by", fact->flags & FACT_NAMED_BY_DNS ? "dns" : "wire");
    if (net->transport)
        set_text(item, "transport", net->transport == TRANSPORT_UDP ? "udp" : "tcp");
    set_endpoint(item, "client_ip", "client_port", net->client);
    set_endpoint(item, "server_ip", "server_port", net->server);
    if (net->transport && net->client.port && ip_is_known(net->client.ip) &&
        ip_is_known(net->server.ip)) {
        char id[COMMUNITY_ID_SIZE];
        community_id(net->transport, net->client, net->server, id);
        set_text(item, "community_id", id);
    }
    set_text(item, "ja4", net->ja4);
    if (fact->kind == FACT_CONNECTION) {
        record_set(item, "answered", json_boolean(fact->flags & FACT_ANSWERED));
        record_set_count(item, "bytes_out", net->bytes_out);
        record_set_count(item, "bytes_in", net->bytes_in);
    }
    if (!(fact->flags & FACT_FROM_FEED))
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
    return object;
}

/* What followed the first connection out of bounds. */
static json_t *render_went_on(const struct view *view, const struct mark *first) {
    const struct mark *end = view->session->marks + view->standing->mark_count;
    uint64_t count = 0, bytes = 0;
    nanos last = 0;
    for (const struct mark *mark = first + 1; mark < end; mark++) {
        const struct fact *fact = mark->clue->fact;
        if (mark->signal != SIGNAL_EGRESS || (mark->clue->flags & FACT_ECHO))
            continue;
        count += 1 + fact->folded.count;
        bytes += fact->net.bytes_out + fact->net.bytes_in + fact->folded.bytes_out +
                 fact->folded.bytes_in;
        last = MAX(last, clue_last(mark->clue));
    }
    json_t *object = json_object();
    record_set_count(object, "count", count);
    record_set_count(object, "bytes", bytes);
    record_set(object, "last", json_time(last));
    return object;
}

static void set_policy(json_t *item, const struct view *view, const struct mark *mark) {
    const struct clue *clue = mark->clue;
    const struct policy *policy = view->occasion->policy;
    set_text(item, "asset", clue->fact->asset);
    if (clue->fact->asset)
        set_text(item, "asset_kind", clue->flags & FACT_BACKUP ? "backup" : "production");
    set_text(item, "sandbox", clue->sandbox);
    if (mark->signal == SIGNAL_FREEZE)
        set_text(item, "freeze", config_freeze(policy->config, clue->moment)->name);
    if (clue_is_traffic(clue) && (mark->signal == SIGNAL_EGRESS || !mark->signal))
        set_text(item, "destination", destination_class(policy, clue->fact));
    else if (mark->signal == SIGNAL_EGRESS) /* a command can show no other way out */
        set_text(item, "destination", "cloud-metadata");
    if (mark->signal == SIGNAL_DESTRUCTIVE)
        set_text(item, "result",
                 clue->flags & FACT_SUCCEEDED ? "succeeded"
                 : clue->flags & FACT_FAILED  ? "failed"
                                              : "attempted");
}

static json_t *render_mark(const struct view *view, const struct mark *mark) {
    const struct fact *fact = mark->clue->fact;
    json_t *item = json_object();
    record_set(item, "signal", json_text(signal_name(mark->signal)));
    set_citation(item, &fact->cited);
    record_set(item, "summary", json_text(word_mark(view, mark)));
    set_text(item, "sensor", fact->sensor);
    set_text(item, "tool", fact->tool);
    set_text(item, "rule", fact->rule);
    set_actor(item, clue_actor(mark->clue), view->occasion->arena);
    set_text(item, fact->flags & FACT_ON_FILE ? "path" : "object", fact->object);
    set_policy(item, view, mark);
    if (clue_is_traffic(mark->clue))
        set_traffic(item, fact);
    if (mark->signal == SIGNAL_AGENT_LOOP)
        record_set(item, "loop", render_loop(fact));
    return item;
}

static int by_cited_time(const void *left, const void *right) {
    const struct mark *a = *(const struct mark *const *)left,
                      *b = *(const struct mark *const *)right;
    return ORDER(a->clue->fact->cited.time, b->clue->fact->cited.time) ?: ORDER(a, b);
}

/* Of a shell's command line and the process that it started, the process tells more. */
static bool is_told_again(const struct view *view, size_t index) {
    const struct mark *mark = &view->session->marks[index];
    const struct fact *fact = mark->clue->fact;
    for (size_t i = index + 1; i < MIN(index + ECHO_SEARCH, view->standing->mark_count); i++) {
        const struct mark *later = &view->session->marks[i];
        const struct fact *echo = later->clue->fact;
        if (later->signal == mark->signal && (echo->flags & FACT_ECHO) && fact->rule &&
            text_equal(echo->rule, fact->rule) && text_equal(echo->object, fact->object) &&
            fact->process.ancestry && echo->process.ancestry &&
            text_starts(echo->process.ancestry, fact->process.ancestry))
            return true;
    }
    return false;
}

json_t *render_evidence(const struct view *view) {
    const struct mark *marks = view->session->marks, *first_egress = NULL;
    size_t totals[SIGNAL_COUNT] = {0}, places[SIGNAL_COUNT] = {0}, count = 0;
    const struct mark *chosen[2 * (SIGNAL_COUNT * KEPT_AT_EACH_END + CONTEXT_AT_EACH_END)];
    for (size_t i = 0; i < view->standing->mark_count; i++)
        totals[marks[i].signal] += !is_told_again(view, i);
    for (size_t i = 0; i < view->standing->mark_count; i++) {
        if (is_told_again(view, i))
            continue;
        enum signal signal = marks[i].signal;
        size_t place = places[signal]++, kept = signal ? KEPT_AT_EACH_END : CONTEXT_AT_EACH_END;
        if (place < kept || totals[signal] - place <= kept)
            chosen[count++] = &marks[i];
        if (signal == SIGNAL_EGRESS && place == 0)
            first_egress = &marks[i];
    }
    qsort(chosen, count, sizeof(const struct mark *), by_cited_time);
    json_t *evidence = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *item = render_mark(view, chosen[i]);
        if (chosen[i] == first_egress)
            record_set(item, "went_on", render_went_on(view, first_egress));
        json_array_append_new(evidence, item);
    }
    return evidence;
}
