/* The parts of DNS that run for every message. dns_answers.c has the rest. */
#include "parsers/wire/dns.h"

#include "parsers/wire/prefix.h"

enum {
    FLAG_RESPONSE = 0x8000,
    FLAG_TRUNCATED = 0x0200,
    FLAG_RESERVED = 0x0040,
    OPCODE_MASK = 0x7800,
    RCODE_MASK = 0x000f,
    LABEL_LONGEST = 63,
    LABEL_POINTER = 0xc0,
    POINTERS_FOLLOWED = 32,
    TYPE_CNAME = 5,
    CLASS_IN = 1,
    CLASS_CHAOS = 3,
    CLASS_ANY = 255,
    MOST_QUESTIONS = 32,
    NETBIOS_NAME_LENGTH = 32,
};

static uint16_t header_field(struct cursor message, size_t index) {
    return (uint16_t)(message.at[2 * index] << 8 | message.at[2 * index + 1]);
}

/* A query, NOTIFY or UPDATE with a question. Judges as much of the header as there is. */
static bool header_fits(struct cursor message) {
    if (message.left < 6)
        return true;
    unsigned opcode = (header_field(message, 1) & OPCODE_MASK) >> 11;
    unsigned questions = header_field(message, 2);
    return (opcode == 0 || opcode == 4 || opcode == 5) && questions && questions <= MOST_QUESTIONS;
}

/* A label may hold any byte. Those that no host name has become '?', and so does a dot, which
 * would otherwise let one label pass for two. */
static bool append_label(struct cursor label, struct host_name *name) {
    if (name->length + (name->length > 0) + label.left > HOST_NAME_LONGEST)
        return false;
    if (name->length)
        name->text[name->length++] = '.';
    for (size_t i = 0; i < label.left; i++) {
        uint8_t byte = label.at[i];
        bool plain = byte > ' ' && byte < 0x7f && byte != '.';
        name->text[name->length++] = (char)(!plain ? '?' : is_letter(byte) ? byte | 0x20 : byte);
    }
    name->text[name->length] = '\0';
    return true;
}

/* Any name, with compression (RFC 1035 section 4.1.4). Advances `from` past it. */
static enum parse_status read_name(struct cursor message, struct cursor *from,
                                   struct host_name *out) {
    struct cursor elsewhere;
    host_name_clear(out);
    for (unsigned pointers = 0; pointers < POINTERS_FOLLOWED;) {
        uint32_t size = cursor_uint(from, 1);
        if (size >= LABEL_POINTER) {
            size_t offset = (size - LABEL_POINTER) << 8 | cursor_uint(from, 1);
            if (from->overrun)
                return PARSE_NEED_MORE;
            if (offset < DNS_HEADER_SIZE || offset >= message.left)
                return PARSE_OTHER;
            elsewhere = cursor_of(message.at + offset, message.left - offset);
            from = &elsewhere;
            pointers++;
            continue;
        }
        if (size > LABEL_LONGEST)
            return PARSE_OTHER;
        struct cursor label = cursor_take(from, size);
        if (label.overrun)
            return PARSE_NEED_MORE;
        if (size == 0)
            return PARSE_OK;
        if (!append_label(label, out))
            return PARSE_OTHER;
    }
    return PARSE_OTHER;
}

/* The usual name: whole, uncompressed and printable. It is its own text but for the length bytes,
 * so it is copied and folded as one run. False, with `from` unmoved, for any other. */
static bool read_plain_name(struct cursor *from, struct host_name *out) {
    size_t limit = MIN(from->left, HOST_NAME_LONGEST + 2), end = 0;
    while (end < limit && from->at[end] && from->at[end] <= LABEL_LONGEST)
        end += from->at[end] + 1U;
    if (end == 0 || end >= limit || from->at[end] || memchr(from->at, '.', end))
        return false;
    memcpy(out->text, from->at + 1, end);
    for (size_t at = from->at[0] + 1U; at < end; at += from->at[at] + 1U)
        out->text[at - 1] = '.';
    if (!host_name_fold(cursor_of(out->text, end - 1), out))
        return false;
    cursor_take(from, end + 1);
    return true;
}

enum parse_status dns_read_question(struct cursor bytes, struct dns_message *out) {
    if (!header_fits(bytes))
        return PARSE_OTHER;
    struct cursor rest = bytes;
    if (cursor_take(&rest, DNS_HEADER_SIZE).overrun)
        return PARSE_NEED_MORE;
    if (!read_plain_name(&rest, &out->name)) {
        enum parse_status status = read_name(bytes, &rest, &out->name);
        if (status != PARSE_OK)
            return status;
    }
    out->type = (uint16_t)cursor_uint(&rest, 2);
    out->class = (uint16_t)cursor_uint(&rest, 2);
    out->bytes = bytes;
    out->question_end = bytes.left - rest.left;
    out->id = header_field(bytes, 0);
    out->response = header_field(bytes, 1) & FLAG_RESPONSE;
    out->answer_count = out->response ? header_field(bytes, 3) : 0;
    return rest.overrun ? PARSE_NEED_MORE : PARSE_OK;
}

static void skip_name(struct cursor *from) {
    uint32_t size;
    while ((size = cursor_uint(from, 1)) != 0 && size <= LABEL_LONGEST)
        cursor_take(from, size);
    if (size >= LABEL_POINTER)
        cursor_take(from, 1);
    else if (size)
        cursor_take(from, SIZE_MAX);
}

/* Returns the record's data. */
static struct cursor take_record(struct cursor *from, uint32_t *type) {
    skip_name(from);
    *type = cursor_uint(from, 2);
    cursor_take(from, 6); /* class and TTL */
    return cursor_sized(from, 2);
}

static struct cursor after_first_question(const struct dns_message *message) {
    struct cursor rest = message->bytes;
    cursor_take(&rest, message->question_end);
    return rest;
}

/* RFC 1002 shares DNS's layout, and spells each name as 32 letters from A to P. */
static bool is_netbios(const struct dns_message *message) {
    return message->bytes.at[DNS_HEADER_SIZE] == NETBIOS_NAME_LENGTH &&
           strspn(message->name.text, "abcdefghijklmnop") == NETBIOS_NAME_LENGTH;
}

bool dns_is_certain(const struct dns_message *message) {
    struct cursor bytes = message->bytes;
    unsigned flags = header_field(bytes, 1);
    unsigned unusual = OPCODE_MASK | FLAG_RESERVED | (message->response ? 0 : RCODE_MASK);
    bool known_class =
        message->class == CLASS_IN || message->class == CLASS_CHAOS || message->class == CLASS_ANY;
    if ((flags & unusual) || header_field(bytes, 2) != 1 || !known_class || message->type == 0 ||
        message->name.length == 0 || is_netbios(message))
        return false;
    struct cursor rest = after_first_question(message);
    size_t records =
        (size_t)header_field(bytes, 3) + header_field(bytes, 4) + header_field(bytes, 5);
    for (uint32_t type; records && !rest.overrun; records--)
        take_record(&rest, &type);
    return rest.overrun ? message->response && (flags & FLAG_TRUNCATED) : rest.left == 0;
}

enum parse_status dns_read_stream(struct cursor *stream, struct dns_message *out) {
    struct cursor rest = *stream;
    size_t size = cursor_uint(&rest, 2);
    if (rest.overrun)
        return PARSE_NEED_MORE;
    if (size < DNS_HEADER_SIZE)
        return PARSE_OTHER;
    struct cursor message = prefix_take(&rest, size);
    enum parse_status status = dns_read_question(message, out);
    if (message.left < size)
        return status == PARSE_OTHER ? PARSE_OTHER : PARSE_NEED_MORE;
    if (status != PARSE_OK)
        return PARSE_OTHER;
    *stream = rest;
    return PARSE_OK;
}

static struct cursor after_name(struct cursor from) {
    skip_name(&from);
    return from;
}

bool dns_read_outline(const uint8_t *bytes, size_t size, struct dns_outline *out) {
    struct cursor message = cursor_of(bytes, size), rest = message;
    if (cursor_take(&rest, DNS_HEADER_SIZE).overrun || (header_field(message, 1) & OPCODE_MASK) ||
        header_field(message, 2) != 1)
        return false;
    size_t name_size = strnlen((const char *)rest.at, rest.left) + 1, count = 1;
    out->names[0].at = cursor_take(&rest, name_size + 4).at;
    out->names[0].size = name_size;
    out->response = header_field(message, 1) & FLAG_RESPONSE;
    size_t answers = out->response ? header_field(message, 3) : 0;
    out->has_answers = answers > 0;
    for (; answers && count < COUNT(out->names); answers--) {
        if (rest.left && rest.at[0] >= LABEL_POINTER)
            cursor_take(&rest, 2);
        else
            rest = after_name(rest);
        struct cursor fixed = cursor_take(&rest, 10); /* type, class, TTL and the data's size */
        if (fixed.overrun)
            return false;
        out->names[count].size = header_field(fixed, 4);
        out->names[count].at = cursor_take(&rest, header_field(fixed, 4)).at;
        count += header_field(fixed, 0) == TYPE_CNAME;
    }
    out->count = count;
    return answers == 0 && !rest.overrun;
}

struct dns_alias_walk dns_walk_aliases(const struct dns_message *message) {
    struct cursor records = after_first_question(message);
    for (unsigned question = header_field(message->bytes, 2); question > 1; question--) {
        skip_name(&records);
        cursor_take(&records, 4);
    }
    return (struct dns_alias_walk){message->bytes, records, message->answer_count};
}

bool dns_next_alias(struct dns_alias_walk *walk, struct host_name *out) {
    while (walk->left && !walk->records.overrun) {
        walk->left--;
        uint32_t type;
        struct cursor data = take_record(&walk->records, &type);
        if (type == TYPE_CNAME && read_name(walk->message, &data, out) == PARSE_OK && out->length)
            return true;
    }
    return false;
}

bool dns_name_from_labels(struct cursor labels, struct host_name *out) {
    return read_name(cursor_of(NULL, 0), &labels, out) == PARSE_OK && out->length;
}
