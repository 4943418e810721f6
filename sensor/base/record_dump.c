/* Writes what jansson's own dump would, several times as fast: that one formats an address for each
 * container to look for cycles, and decodes every string. Only what is rare is left to it. */
#include "sensor/base/record.h"

static int append(const char *bytes, size_t size, void *out) {
    buffer_add(out, bytes, size);
    return 0;
}

static void dump_by_library(const json_t *value, struct buffer *out) {
    json_dump_callback(value, append, out,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY |
                           JSON_REAL_PRECISION(15));
}

/* False, with nothing written, if the text needs an escape. */
static bool dump_plain_text(const char *text, size_t length, struct buffer *out) {
    bool odd = false;
    for (size_t i = 0; i < length; i++)
        odd |= ((uint8_t)(text[i] - ' ') >= 0x7f - ' ') | (text[i] == '"') | (text[i] == '\\');
    if (odd)
        return false;
    buffer_add_char(out, '"');
    buffer_add(out, text, length);
    buffer_add_char(out, '"');
    return true;
}

static void dump_object(json_t *object, struct buffer *out) {
    char lead = '{';
    for (void *at = json_object_iter(object); at;
         at = json_object_iter_next(object, at), lead = ',') {
        const char *key = json_object_iter_key(at);
        buffer_add_char(out, lead);
        if (!dump_plain_text(key, strlen(key), out)) {
            json_t *text = json_text(key);
            dump_by_library(text, out);
            json_decref(text);
        }
        buffer_add_char(out, ':');
        record_dump(json_object_iter_value(at), out);
    }
    buffer_add_char(out, '}');
}

static void dump_array(const json_t *array, struct buffer *out) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        buffer_add_char(out, i ? ',' : '[');
        record_dump(json_array_get(array, i), out);
    }
    buffer_add_char(out, ']');
}

void record_dump(const json_t *record, struct buffer *out) {
    if (json_object_size(record))
        dump_object((json_t *)record, out);
    else if (json_array_size(record))
        dump_array(record, out);
    else if (json_is_null(record))
        buffer_add_text(out, "null");
    else if (!json_is_string(record) ||
             !dump_plain_text(json_string_value(record), json_string_length(record), out))
        dump_by_library(record, out);
}
