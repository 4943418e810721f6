/* The stored form of a fact: the format version, then a tag and a value for each field that is
 * set. A tag is twice the field's number, plus one where the value is a run of bytes. */
#include "sensor/facts/fact.h"

#include "sensor/base/hash.h"

enum field_type { FIELD_NUMBER, FIELD_TIME, FIELD_TEXT, FIELD_ADDRESS };

struct field {
    enum field_type type;
    size_t offset, size;
};

#define FIELD(type, member)                                                                        \
    { FIELD_##type, offsetof(struct fact, member), sizeof((struct fact *)0)->member }

/* A field's number is its place here, so add new ones at the end. */
static const struct field fields[] = {
    FIELD(NUMBER, kind),
    FIELD(NUMBER, flags),
    FIELD(TIME, cited.time),
    FIELD(TEXT, cited.source),
    FIELD(NUMBER, cited.record),
    FIELD(TEXT, sensor),
    FIELD(TEXT, tool),
    FIELD(TIME, known_at),
    FIELD(TIME, until),
    FIELD(TIME, received),
    FIELD(TEXT, host.tool),
    FIELD(TEXT, host.name),
    FIELD(TEXT, host.id),
    FIELD(TEXT, root.agent),
    FIELD(NUMBER, root.pid),
    FIELD(TIME, root.start),
    FIELD(NUMBER, process.pid),
    FIELD(TEXT, process.name),
    FIELD(TEXT, process.command),
    FIELD(TEXT, process.cwd),
    FIELD(TEXT, process.user),
    FIELD(TEXT, process.login_user),
    FIELD(TEXT, process.ancestry),
    FIELD(TEXT, container.id),
    FIELD(TEXT, container.name),
    FIELD(TEXT, container.image),
    FIELD(TEXT, container.pod),
    FIELD(TEXT, container.namespace_name),
    FIELD(NUMBER, signal),
    FIELD(TEXT, rule),
    FIELD(TEXT, what),
    FIELD(TEXT, object),
    FIELD(TEXT, asset),
    FIELD(TEXT, sandbox),
    FIELD(NUMBER, net.transport),
    FIELD(ADDRESS, net.client.ip),
    FIELD(NUMBER, net.client.port),
    FIELD(ADDRESS, net.server.ip),
    FIELD(NUMBER, net.server.port),
    FIELD(TIME, net.start),
    FIELD(NUMBER, net.protocol),
    FIELD(TEXT, net.name),
    FIELD(TEXT, net.provider),
    FIELD(TEXT, net.ja4),
    FIELD(NUMBER, net.bytes_out),
    FIELD(NUMBER, net.bytes_in),
    FIELD(TIME, loop.start),
    FIELD(NUMBER, loop.turns),
    FIELD(NUMBER, loop.first_request),
    FIELD(NUMBER, loop.largest_request),
    FIELD(NUMBER, loop.bytes_uploaded),
    FIELD(TEXT, loop.uploads),
    FIELD(NUMBER, coverage),
    FIELD(NUMBER, tie),
    FIELD(TIME, tie_cited.time),
    FIELD(TEXT, tie_cited.source),
    FIELD(NUMBER, tie_cited.record),
    FIELD(NUMBER, folded.count),
    FIELD(NUMBER, folded.bytes_out),
    FIELD(NUMBER, folded.bytes_in),
    FIELD(TIME, folded.last),
    FIELD(NUMBER, folded.early),
    FIELD(NUMBER, digest),
};

static uint64_t get_number(const void *at, size_t size) {
    switch (size) {
    case 1:
        return *(const uint8_t *)at;
    case 2:
        return *(const uint16_t *)at;
    case 4:
        return *(const uint32_t *)at;
    default:
        return *(const uint64_t *)at;
    }
}

static void set_number(void *at, size_t size, uint64_t value) {
    switch (size) {
    case 1:
        *(uint8_t *)at = (uint8_t)value;
        break;
    case 2:
        *(uint16_t *)at = (uint16_t)value;
        break;
    case 4:
        *(uint32_t *)at = (uint32_t)value;
        break;
    default:
        *(uint64_t *)at = value;
    }
}

static void encode_field(size_t number, const void *at, struct buffer *out) {
    const struct field *field = &fields[number];
    if (field->type == FIELD_TEXT) {
        if (*(const char *const *)at) {
            buffer_pack_number(out, 2 * number + 1);
            buffer_pack_text(out, *(const char *const *)at);
        }
    } else if (field->type == FIELD_ADDRESS) {
        if (ip_is_known(*(const struct ip *)at)) {
            buffer_pack_number(out, 2 * number + 1);
            buffer_pack_number(out, field->size);
            buffer_add(out, at, field->size);
        }
    } else if (get_number(at, field->size)) {
        buffer_pack_number(out, 2 * number);
        buffer_pack_number(out, get_number(at, field->size));
    }
}

void fact_encode(const struct fact *fact, struct buffer *out) {
    buffer_pack_number(out, FACT_FORMAT);
    for (size_t i = 0; i < COUNT(fields); i++)
        encode_field(i, (const char *)fact + fields[i].offset, out);
}

static bool decode_field(struct cursor *in, struct fact *out) {
    uint64_t tag = cursor_unpack_number(in);
    if (tag / 2 >= COUNT(fields)) { /* a later release's addition */
        uint64_t value = cursor_unpack_number(in);
        cursor_take(in, tag % 2 ? value : 0);
        return true;
    }
    const struct field *field = &fields[tag / 2];
    void *at = (char *)out + field->offset;
    if (field->type == FIELD_TEXT) {
        *(const char **)at = cursor_unpack_text(in);
        return tag % 2 == 1;
    }
    uint64_t value = cursor_unpack_number(in);
    if (field->type == FIELD_ADDRESS) {
        struct cursor address = cursor_take(in, value);
        if (address.left == field->size)
            memcpy(at, address.at, field->size);
        return tag % 2 == 1 && address.left == field->size;
    }
    set_number(at, field->size, value);
    return tag % 2 == 0 && (field->type == FIELD_NUMBER || value <= TIME_NEVER);
}

enum parse_status fact_decode(struct cursor bytes, struct fact *out) {
    *out = (struct fact){0};
    uint64_t format = cursor_unpack_number(&bytes);
    if (format != FACT_FORMAT)
        return format > FACT_FORMAT ? PARSE_OTHER : PARSE_BAD;
    while (bytes.left && !bytes.overrun)
        if (!decode_field(&bytes, out))
            return PARSE_BAD;
    if (bytes.overrun)
        return PARSE_BAD;
    bool known = out->kind < FACT_KINDS && out->signal < SIGNAL_COUNT && out->tie < TIE_METHODS &&
                 out->coverage < COVERAGE_KINDS && out->net.protocol <= PROTOCOL_REDIS;
    return known ? PARSE_OK : PARSE_OTHER;
}

uint64_t fact_digest(const struct fact *fact, struct buffer *scratch) {
    struct fact timeless = *fact;
    timeless.received = 0;
    buffer_truncate(scratch, 0);
    fact_encode(&timeless, scratch);
    return hash_bytes(fact->id, scratch->data, scratch->size);
}
