/* Other tools' records after Elastic's pipelines, which rename and move their fields. */
#include "parsers/feeds/unwrap/layers.h"

struct move {
    const char *key;  /* as the tool wrote it */
    const char *path; /* where the pipeline put it */
};

static const struct move osquery_moves[] = {{"hostIdentifier", "osquery.result.host_identifier"},
                                            {"unixTime", "osquery.result.unix_time"},
                                            {0}};
/* Osquery Manager puts the columns at the top. */
static const struct move manager_moves[] = {{"hostIdentifier", "host.hostname"},
                                            {"unixTime", "@timestamp"},
                                            {"columns", "osquery"},
                                            {"action", "osquery_meta.action"},
                                            {0}};
static const struct move falco_moves[] = {
    {"time", "@timestamp"}, {"hostname", "host.hostname"}, {"rule", "rule.name"}, {0}};
static const struct move zeek_moves[] = {{"ts", "@timestamp"},
                                         {"id.orig_h", "source.ip"},
                                         {"id.orig_p", "source.port"},
                                         {"id.resp_h", "destination.ip"},
                                         {"id.resp_p", "destination.port"},
                                         {"proto", "network.transport"},
                                         {"server_name", "zeek.ssl.server.name"},
                                         {"server_name", "tls.client.server_name"},
                                         {"host", "url.domain"},
                                         {"uri", "url.original"},
                                         {"method", "http.request.method"},
                                         {"assigned_addr", "zeek.dhcp.address.assigned"},
                                         {"host_name", "zeek.dhcp.hostname"},
                                         {0}};
static const struct move suricata_moves[] = {{"timestamp", "@timestamp"},
                                             {"src_ip", "source.ip"},
                                             {"src_port", "source.port"},
                                             {"dest_ip", "destination.ip"},
                                             {"dest_port", "destination.port"},
                                             {"proto", "network.transport"},
                                             {0}};

static const struct shape {
    const char *telltale; /* a field that only this pipeline writes */
    const char *rest;     /* the object that holds the fields that kept their names */
    const struct move *moves;
} shapes[] = {
    {"osquery.result.unix_time", "osquery.result", osquery_moves},
    {"action_id", NULL, manager_moves},
    {"falco.output_fields", "falco", falco_moves},
    {"zeek.session_id", NULL, zeek_moves},
    {"suricata.eve.event_type", "suricata.eve", suricata_moves},
};

static void add_moved(struct arena *arena, struct value *original, const char *key,
                      const struct value *value) {
    if (!value || value_at(original, key))
        return;
    struct value *member = value_add(arena, original, key, value->text);
    member->type = value->type;
    member->first = value->first;
}

const struct value *ecs_original_shape(struct arena *arena, const struct value *record) {
    const struct shape *shape = shapes;
    while (shape < shapes + COUNT(shapes) && !value_at(record, shape->telltale))
        shape++;
    if (shape == shapes + COUNT(shapes))
        return NULL;
    /* Zeek's fields are under the name of its log, as is the dataset: zeek.ssl. */
    const char *dataset =
        shape->moves == zeek_moves ? TEXT_AT(record, "event.dataset", "data_stream.dataset") : NULL;
    const char *path = dataset ? dataset : shape->rest;
    const struct value *rest = path ? value_gather(arena, record, path) : NULL;
    struct value *original = value_new_object(arena);
    original->first = object_members(rest);
    if (dataset && text_starts(dataset, "zeek."))
        value_add(arena, original, "_path", dataset + strlen("zeek."));
    for (const struct move *move = shape->moves; move->key; move++)
        add_moved(arena, original, move->key, value_at(record, move->path));
    return original;
}
