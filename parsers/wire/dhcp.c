#include "parsers/wire/dhcp.h"

#include <stdlib.h>

#include "parsers/wire/dns.h"
#include "parsers/wire/prefix.h"

enum {
    CLIENTS_KEPT = 1024,
    MAGIC_COOKIE = 0x63825363,
    OPERATION_REQUEST = 1,
    OPERATION_REPLY = 2,
    MESSAGE_DECLINE = 4,
    MESSAGE_ACK = 5,
    MESSAGE_RELEASE = 7,
    OPTION_PAD = 0,
    OPTION_HOST_NAME = 12,
    OPTION_REQUESTED_ADDRESS = 50,
    OPTION_LEASE_TIME = 51,
    OPTION_OVERLOAD = 52,
    OPTION_MESSAGE_TYPE = 53,
    OPTION_FULL_NAME = 81,
    OPTION_END = 255,
    OVERLOAD_FILE = 1,
    OVERLOAD_SERVER_NAME = 2,
    FULL_NAME_IN_LABELS = 0x04,
};

/* A ring. DHCP is rare enough to search it from end to end, which no stranger can make worse. */
struct dhcp_reader {
    size_t added;
    uint64_t clients[CLIENTS_KEPT];
    struct host_name names[CLIENTS_KEPT];
};

struct message {
    uint32_t operation, type, overload;
    uint64_t client;                  /* from its hardware address */
    uint32_t held, granted, declined; /* addresses */
    nanos lease_length;
    struct cursor host_name, full_name;
};

struct dhcp_reader *dhcp_reader_new(void) {
    return calloc(1, sizeof(struct dhcp_reader));
}

void dhcp_reader_free(struct dhcp_reader *reader) {
    free(reader);
}

static void read_options(struct cursor options, struct message *out) {
    while (options.left) {
        uint32_t code = cursor_uint(&options, 1);
        if (code == OPTION_PAD)
            continue;
        struct cursor value = cursor_sized(&options, 1);
        if (code == OPTION_END || value.overrun)
            return;
        if (code == OPTION_MESSAGE_TYPE)
            out->type = cursor_uint(&value, 1);
        else if (code == OPTION_OVERLOAD)
            out->overload = cursor_uint(&value, 1);
        else if (code == OPTION_REQUESTED_ADDRESS)
            out->declined = cursor_uint(&value, 4);
        else if (code == OPTION_LEASE_TIME)
            out->lease_length = cursor_uint(&value, 4) * SECOND;
        else if (code == OPTION_HOST_NAME)
            out->host_name = value;
        else if (code == OPTION_FULL_NAME)
            out->full_name = value;
    }
}

/* RFC 2131 section 2. */
static bool read_message(struct cursor datagram, struct message *out) {
    *out = (struct message){.operation = cursor_uint(&datagram, 1)};
    cursor_take(&datagram, 3); /* hardware type and length, hops */
    uint32_t transaction = cursor_uint(&datagram, 4);
    cursor_take(&datagram, 4); /* seconds, flags */
    out->held = cursor_uint(&datagram, 4);
    out->granted = cursor_uint(&datagram, 4);
    cursor_take(&datagram, 8); /* the next server, the relay */
    struct cursor hardware = cursor_take(&datagram, 16);
    struct cursor server_name = cursor_take(&datagram, 64), file = cursor_take(&datagram, 128);
    if (cursor_uint(&datagram, 4) != MAGIC_COOKIE || datagram.overrun)
        return false;
    memcpy(&out->client, hardware.at, sizeof out->client);
    if (out->client == 0) /* InfiniBand leaves it empty */
        out->client = transaction;
    read_options(datagram, out);
    if (out->overload & OVERLOAD_FILE)
        read_options(file, out);
    if (out->overload & OVERLOAD_SERVER_NAME)
        read_options(server_name, out);
    return out->type && (out->operation == OPERATION_REQUEST || out->operation == OPERATION_REPLY);
}

static bool read_text_name(struct cursor text, struct host_name *out) {
    while (text.left && text.at[text.left - 1] == '\0')
        text.left--;
    return host_name_fold(text, out);
}

/* RFC 4702 section 2. A name that is not fully qualified lacks the empty last label. */
static bool read_full_name(struct cursor option, struct host_name *out) {
    uint32_t flags = cursor_uint(&option, 1);
    cursor_take(&option, 2);
    if (!(flags & FULL_NAME_IN_LABELS) || option.overrun)
        return read_text_name(option, out);
    uint8_t labels[256] = {0};
    memcpy(labels, option.at, option.left);
    if (dns_name_from_labels(cursor_of(labels, option.left + 1), out))
        return true;
    host_name_clear(out);
    return false;
}

static struct host_name *remembered_name(struct dhcp_reader *reader, uint64_t client) {
    for (size_t i = 0; i < MIN(reader->added, CLIENTS_KEPT); i++)
        if (reader->clients[i] == client)
            return &reader->names[i];
    return NULL;
}

static void remember_name(struct dhcp_reader *reader, uint64_t client,
                          const struct host_name *name) {
    struct host_name *place = remembered_name(reader, client);
    if (!place) {
        size_t oldest = reader->added++ % CLIENTS_KEPT;
        reader->clients[oldest] = client;
        place = &reader->names[oldest];
    }
    *place = *name;
}

static enum parse_status give_lease(uint32_t address, nanos length, struct dhcp_lease *out) {
    const uint8_t bytes[] = {(uint8_t)(address >> 24), (uint8_t)(address >> 16),
                             (uint8_t)(address >> 8), (uint8_t)address};
    out->address = ip_from_v4(bytes);
    out->length = MIN(length, TIME_MAX);
    return address ? PARSE_OK : PARSE_NEED_MORE; /* the ACK to an INFORM has none */
}

enum parse_status dhcp_read(struct dhcp_reader *reader, struct cursor datagram,
                            struct dhcp_lease *out) {
    struct message message;
    if (!read_message(datagram, &message))
        return PARSE_OTHER;
    bool named = read_text_name(message.host_name, &out->name) ||
                 read_full_name(message.full_name, &out->name);
    if (named && message.operation == OPERATION_REQUEST)
        remember_name(reader, message.client, &out->name);
    const struct host_name *known = named ? NULL : remembered_name(reader, message.client);
    if (known)
        out->name = *known;

    if (message.operation == OPERATION_REPLY && message.type == MESSAGE_ACK)
        return give_lease(message.granted, message.lease_length ? message.lease_length : DAY, out);
    if (message.operation == OPERATION_REQUEST && message.type == MESSAGE_RELEASE)
        return give_lease(message.held, 0, out);
    if (message.operation == OPERATION_REQUEST && message.type == MESSAGE_DECLINE)
        return give_lease(message.declined, 0, out);
    return PARSE_NEED_MORE;
}
