#include "sensor/facts/stored.h"

#include "parsers/base/ip.h"
#include "sensor/policy/signals.h"

/* Releases that know only fixed signals leave a fact with this number alone. */
enum { SIGNAL_BY_NAME = 255 };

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

static bool has_field(const struct stored_field *field, unsigned kind) {
    return !field->kinds || (kind < 32 && (field->kinds >> kind & 1));
}

static void pack_number(struct buffer *out, unsigned number, uint64_t value) {
    if (!value)
        return;
    buffer_pack_number(out, 2 * number);
    buffer_pack_number(out, value);
}

static void pack_text(struct buffer *out, unsigned number, const char *text) {
    if (!text)
        return;
    buffer_pack_number(out, 2 * number + 1);
    buffer_pack_text(out, text);
}

static void encode_field(const struct stored_field *field, const void *at, struct buffer *out) {
    const enum signal *signal = at;
    switch (field->type) {
    case STORED_NUMBER:
    case STORED_TIME:
        pack_number(out, field->number, get_number(at, field->size));
        break;
    case STORED_TEXT:
        pack_text(out, field->number, *(const char *const *)at);
        break;
    case STORED_SIGNAL:
        pack_number(out, field->number, signal_is_fixed(*signal) ? *signal : SIGNAL_BY_NAME);
        break;
    case STORED_SIGNAL_NAME:
        pack_text(out, field->number, signal_is_fixed(*signal) ? NULL : signal_name(*signal));
        break;
    case STORED_ADDRESS:
        if (ip_is_known(*(const struct ip *)at)) {
            buffer_pack_number(out, 2U * field->number + 1);
            buffer_pack_number(out, field->size);
            buffer_add(out, at, field->size);
        }
    }
}

void stored_encode(struct stored_layout layout, unsigned kind, const void *from,
                   struct buffer *out) {
    buffer_pack_number(out, STORED_FORMAT);
    pack_number(out, 0, kind);
    for (const struct stored_field *field = layout.fields; field < layout.fields + layout.count;
         field++)
        if (has_field(field, kind))
            encode_field(field, (const char *)from + field->offset, out);
}

static enum parse_status decode_field(const struct stored_field *field, bool is_bytes,
                                      struct cursor *in, void *at) {
    if (is_bytes != (field->type == STORED_TEXT || field->type == STORED_ADDRESS ||
                     field->type == STORED_SIGNAL_NAME))
        return PARSE_BAD;
    if (field->type == STORED_TEXT) {
        *(const char **)at = cursor_unpack_text(in);
        return PARSE_OK;
    }
    if (field->type == STORED_SIGNAL_NAME)
        return (*(enum signal *)at = signal_register(cursor_unpack_text(in))) ? PARSE_OK
                                                                              : PARSE_OTHER;
    uint64_t value = cursor_unpack_number(in);
    if (field->type == STORED_ADDRESS) {
        struct cursor address = cursor_take(in, value);
        if (address.left != field->size)
            return PARSE_BAD;
        memcpy(at, address.at, field->size);
        return PARSE_OK;
    }
    if (field->type == STORED_SIGNAL && value >= SIGNALS_FIXED)
        return value == SIGNAL_BY_NAME ? PARSE_OK : PARSE_OTHER;
    set_number(at, field->size, value);
    return field->type != STORED_TIME || value <= TIME_NEVER ? PARSE_OK : PARSE_BAD;
}

unsigned stored_kind(struct cursor bytes) {
    cursor_unpack_number(&bytes);
    uint64_t kind = cursor_unpack_number(&bytes) == 0 ? cursor_unpack_number(&bytes) : 0;
    return (unsigned)MIN(kind, UINT32_MAX);
}

enum parse_status stored_decode(struct stored_layout layout, struct cursor bytes, void *out) {
    unsigned kind = stored_kind(bytes);
    uint64_t format = cursor_unpack_number(&bytes);
    if (format != STORED_FORMAT)
        return format > STORED_FORMAT ? PARSE_OTHER : PARSE_BAD;
    const struct stored_field *field = layout.fields, *end = field + layout.count;
    enum parse_status status = PARSE_OK;
    while (bytes.left && !bytes.overrun && status == PARSE_OK) {
        uint64_t tag = cursor_unpack_number(&bytes), number = tag / 2;
        while (field < end && (field->number < number || !has_field(field, kind)))
            field++;
        if (field < end && field->number == number) {
            status = decode_field(field, tag % 2, &bytes, (char *)out + field->offset);
        } else {
            uint64_t value = cursor_unpack_number(&bytes);
            cursor_take(&bytes, tag % 2 ? value : 0);
        }
    }
    return bytes.overrun ? PARSE_BAD : status;
}
