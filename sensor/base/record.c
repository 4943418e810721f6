#include "sensor/base/record.h"

#include <strings.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"

static const char *const severity_names[] = {"info", "low", "medium", "high", "critical"};

const char *severity_name(enum severity severity) {
    return severity_names[severity];
}

bool severity_parse(const char *name, enum severity *out) {
    for (size_t i = 0; name && i < COUNT(severity_names); i++) {
        if (strcasecmp(name, severity_names[i]) == 0) {
            *out = (enum severity)i;
            return true;
        }
    }
    return false;
}

json_t *record_new(const char *type) {
    return json_pack("{s:s, s:i}", "type", type, "schema", RECORD_SCHEMA);
}

json_t *json_text(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    struct buffer mended = {0};
    buffer_add_utf8(&mended, text, strlen(text));
    value = json_string(mended.data);
    buffer_free(&mended);
    return value;
}

json_t *json_time(nanos time) {
    char text[TIME_TEXT_SIZE];
    return time ? json_string_nocheck(time_format(time, text)) : json_null();
}

json_t *json_ip(struct ip ip) {
    char text[IP_TEXT_SIZE];
    return ip_is_known(ip) ? json_string_nocheck(ip_format(ip, text)) : json_null();
}

void record_set(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value ? value : json_null());
}

void record_set_known(json_t *object, const char *key, json_t *value) {
    if (value && !json_is_null(value))
        json_object_set_new(object, key, value);
}

void record_set_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)MIN(count, INT64_MAX)));
}

const char *record_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

nanos record_time(const json_t *object, const char *key) {
    const char *text = record_text(object, key);
    nanos time = 0;
    return text && time_parse(text, strlen(text), &time) == TIME_OK ? time : 0;
}

int64_t record_number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool record_lists(const json_t *object, const char *key, const char *text) {
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (text_equal(json_string_value(json_array_get(list, i)), text))
            return true;
    return false;
}
