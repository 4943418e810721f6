/* Entries and records as Redis words. An entry is a hash field: its id is the name, and its
 * revision and bytes are the value, with both numbers in 8 big-endian bytes. */
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/store/redis/internal.h"

void encode_id(struct redis_command *command, uint64_t id) {
    uint64_t wire = htobe64(id);
    redis_add(command, &wire, sizeof wire);
}

/* Digits of a fixed width sort as the times do, and lose nothing to Lua's doubles. */
void encode_due(struct redis_command *command, nanos due) {
    char text[DUE_DIGITS + 2] = "";
    if (due < TIME_NEVER)
        snprintf(text, sizeof text, "%0*" PRId64, DUE_DIGITS, MAX(due, 0));
    redis_add_text(command, text);
}

static void add_and_free(struct redis_command *command, struct buffer *word) {
    redis_add(command, word->data, word->size);
    buffer_free(word);
}

void encode_entry(struct redis_command *command, const struct store_entry *entry) {
    encode_id(command, entry->id);
    struct buffer value = {0};
    uint64_t revision = htobe64(entry->revision);
    buffer_add(&value, &revision, sizeof revision);
    if (entry->bytes.left)
        buffer_add(&value, entry->bytes.at, entry->bytes.left);
    add_and_free(command, &value);
    encode_due(command, entry->due);
    redis_add_number(command, entry->announce);
}

void encode_record(struct redis_command *command, const json_t *record) {
    struct buffer text = {0};
    if (record)
        record_dump(record, &text);
    add_and_free(command, &text);
}

static void encode_document(struct redis_command *command, struct store_document document) {
    struct buffer name = {0};
    buffer_printf(&name, "%s:%s", document.type, document.id);
    add_and_free(command, &name);
    encode_record(command, document.record);
    redis_add_number(command, document.lifetime / MILLISECOND);
}

void encode_documents(struct redis_command *command, const struct store_document *documents,
                      size_t count, const json_t *messages) {
    json_t *pointers = json_array();
    for (size_t i = 0; i < json_array_size(messages); i++)
        json_array_append_new(pointers, pointer_to_session(json_array_get(messages, i)));
    redis_add_number(command, (int64_t)(count + json_array_size(pointers)));
    for (size_t i = 0; i < count; i++)
        encode_document(command, documents[i]);
    for (size_t i = 0; i < json_array_size(pointers); i++) {
        const json_t *pointer = json_array_get(pointers, i);
        encode_document(command, (struct store_document){POINTER_DOCUMENT,
                                                         record_text(pointer, "id"), pointer, 0});
    }
    json_decref(pointers);
}

void encode_messages(struct redis_command *command, const json_t *messages) {
    redis_add_number(command, (int64_t)json_array_size(messages));
    for (size_t i = 0; i < json_array_size(messages); i++)
        encode_record(command, json_array_get(messages, i));
}

static uint64_t take_number(struct cursor *from) {
    uint64_t high = cursor_uint(from, 4);
    return high << 32 | cursor_uint(from, 4);
}

bool decode_entry(const redisReply *field, const redisReply *value, struct store_entry *out,
                  const char **rest) {
    if (field->type != REDIS_REPLY_STRING || value->type != REDIS_REPLY_STRING)
        return false;
    struct cursor name = cursor_of(field->str, field->len);
    *out = (struct store_entry){.id = take_number(&name)};
    struct cursor bytes = cursor_of(value->str, value->len);
    out->revision = take_number(&bytes);
    out->bytes = bytes;
    *rest = (const char *)name.at;
    return !name.overrun && !bytes.overrun;
}

json_t *decode_record(const redisReply *reply) {
    json_t *record = json_loads(reply_text(reply), 0, NULL);
    if (json_is_object(record))
        return record;
    json_decref(record);
    return NULL;
}

const redisReply *reply_item(const redisReply *reply, size_t index) {
    return reply && index < reply->elements ? reply->element[index] : NULL;
}

const char *reply_text(const redisReply *reply) {
    return reply && reply->str ? reply->str : "";
}

uint64_t reply_number(const redisReply *reply) {
    if (reply && reply->type == REDIS_REPLY_INTEGER)
        return (uint64_t)reply->integer;
    return strtoull(reply_text(reply), NULL, 10);
}
