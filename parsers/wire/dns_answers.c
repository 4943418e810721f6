/* Reads records one at a time, because ldns_wire2pkt() gives nothing if any of them is damaged. */
#include "parsers/wire/dns.h"

#include <ldns/ldns.h>

enum { RECORDS_READ = 128, KEY_IPV4_HINT = 4, KEY_IPV6_HINT = 6 };

struct records {
    ldns_rr *each[RECORDS_READ];
    size_t count;
};

static struct cursor field_bytes(const ldns_rdf *field) {
    return field ? cursor_of(ldns_rdf_data(field), ldns_rdf_size(field)) : cursor_of(NULL, 0);
}

static void read_records(const struct dns_message *message, struct records *out) {
    struct dns_alias_walk walk = dns_walk_aliases(message);
    size_t offset = message->bytes.left - walk.records.left;
    out->count = 0;
    while (out->count < MIN(message->answer_count, RECORDS_READ) &&
           ldns_wire2rr(&out->each[out->count], message->bytes.at, message->bytes.left, &offset,
                        LDNS_SECTION_ANSWER) == LDNS_STATUS_OK)
        out->count++;
}

static bool is_in_chain(const struct dns_message *message, const struct dns_answers *answers,
                        const struct host_name *name) {
    for (size_t i = 0; i < answers->alias_count; i++)
        if (strcmp(answers->aliases[i].text, name->text) == 0)
            return true;
    return strcmp(message->name.text, name->text) == 0;
}

static bool is_about_question(const struct dns_message *message, const struct dns_answers *answers,
                              const ldns_rr *record) {
    struct host_name owner;
    return dns_name_from_labels(field_bytes(ldns_rr_owner(record)), &owner) &&
           is_in_chain(message, answers, &owner);
}

static bool is_service_binding(const ldns_rr *record) {
    ldns_rr_type type = ldns_rr_get_type(record);
    return type == LDNS_RR_TYPE_HTTPS || type == LDNS_RR_TYPE_SVCB;
}

/* The target of a CNAME, or of a service binding in alias form (RFC 9460 section 2.4.2). */
static const ldns_rdf *alias_target(const ldns_rr *record) {
    if (ldns_rr_get_type(record) == LDNS_RR_TYPE_CNAME)
        return ldns_rr_rdf(record, 0);
    struct cursor priority = field_bytes(ldns_rr_rdf(record, 0));
    return is_service_binding(record) && cursor_uint(&priority, 2) == 0 ? ldns_rr_rdf(record, 1)
                                                                        : NULL;
}

/* Servers need not list the chain in order, so each link is searched for. */
static bool extend_chain(const struct dns_message *message, const struct records *records,
                         struct dns_answers *out) {
    struct host_name *next = &out->aliases[out->alias_count];
    for (size_t i = 0; i < records->count; i++)
        if (dns_name_from_labels(field_bytes(alias_target(records->each[i])), next) &&
            !is_in_chain(message, out, next) && is_about_question(message, out, records->each[i]))
            return true;
    return false;
}

static void add_addresses(struct cursor list, size_t width, struct dns_answers *out) {
    while (list.left >= width && out->address_count < DNS_MAX_ADDRESSES) {
        const uint8_t *bytes = cursor_take(&list, width).at;
        out->addresses[out->address_count++] = width == 4 ? ip_from_v4(bytes) : ip_from_v6(bytes);
    }
}

static void add_hints(struct cursor parameters, struct dns_answers *out) {
    while (parameters.left) {
        uint32_t key = cursor_uint(&parameters, 2);
        struct cursor value = cursor_sized(&parameters, 2);
        if (key == KEY_IPV4_HINT || key == KEY_IPV6_HINT)
            add_addresses(value, key == KEY_IPV4_HINT ? 4 : 16, out);
    }
}

static void add_record(const ldns_rr *record, struct dns_answers *out) {
    if (ldns_rr_get_type(record) == LDNS_RR_TYPE_A)
        add_addresses(field_bytes(ldns_rr_rdf(record, 0)), 4, out);
    else if (ldns_rr_get_type(record) == LDNS_RR_TYPE_AAAA)
        add_addresses(field_bytes(ldns_rr_rdf(record, 0)), 16, out);
    else if (is_service_binding(record))
        add_hints(field_bytes(ldns_rr_rdf(record, 2)), out);
}

void dns_read_answers(const struct dns_message *message, struct dns_answers *out) {
    struct records records;
    read_records(message, &records);
    out->address_count = out->alias_count = 0;
    while (out->alias_count < DNS_MAX_ALIASES && extend_chain(message, &records, out))
        out->alias_count++;
    for (size_t i = 0; i < records.count; i++) {
        if (is_about_question(message, out, records.each[i]))
            add_record(records.each[i], out);
        ldns_rr_free(records.each[i]);
    }
}
