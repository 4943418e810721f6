#include "sensor/output/sinks/batch.h"

#include <stdlib.h>

#include "sensor/output/format/format.h"

void batch_clear(struct batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        json_decref(batch->deliveries[i].record);
        free(batch->deliveries[i].cause);
        batch->deliveries[i] = (struct delivery){0};
    }
    buffer_free(&batch->bytes);
    batch->count = batch->retired = batch->most = 0;
}

void batch_fill(struct batch *batch, const struct spool *spool) {
    batch_clear(batch);
    batch->count = spool_peek(spool, &batch->bytes, batch->entries, BATCH_MAX);
}

static void unpack(struct delivery *delivery, struct cursor json, enum format format) {
    if (!delivery->record && json.left) {
        delivery->record = json_loadb((const char *)json.at, json.left, JSON_ALLOW_NUL, NULL);
        if (delivery->record)
            delivery_id(delivery->record, delivery->id);
    }
    if (!delivery->record)
        delivery->status = DELIVERY_DAMAGED;
    else if (!format_covers(format, delivery->record)) /* it was spooled under other settings */
        delivery_reject(delivery, "the sink's format has no form for this type of record");
}

enum send_outcome batch_send(struct batch *batch, const struct transport *transport,
                             struct attempt *attempt) {
    struct delivery *pending[BATCH_MAX];
    size_t count = 0, most = batch->most ? batch->most : transport->type->batch;
    for (size_t i = batch->retired; i < batch->count && count < most; i++) {
        struct delivery *delivery = &batch->deliveries[i];
        if (delivery->status == DELIVERY_PENDING)
            unpack(delivery, batch->entries[i].json, transport->format);
        if (delivery->status == DELIVERY_PENDING)
            pending[count++] = delivery;
    }
    if (!count)
        return OUTCOME_PROGRESS;
    attempt->deliveries = pending;
    attempt->count = count;
    enum send_outcome outcome = transport->type->send(transport->state, attempt);
    attempt->deliveries = NULL;
    if (outcome != OUTCOME_SPLIT)
        return outcome;
    if (count == 1)
        delivery_reject(pending[0], attempt->error.text);
    else
        batch->most = count / 2;
    return OUTCOME_PROGRESS;
}
