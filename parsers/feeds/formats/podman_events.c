/* `podman events --format json`, before and since version 5. */
#include "parsers/feeds/formats.h"

static bool recognise(const struct value *record) {
    return value_at(record, "Status") && value_at(record, "Type") && !value_at(record, "Actor") &&
           VALUE_ANY(record, "timeNano", "time", "Time");
}

static void decode(struct decoder *decoder, const struct value *record) {
    struct event event = {
        .kind = EVENT_CONTAINER,
        .time = decoder_time(decoder, VALUE_ANY(record, "timeNano", "time", "Time")),
        .container = {.id = field_container_id(&decoder->arena, TEXT_AT(record, "ID")),
                      .name = TEXT_AT(record, "Name"),
                      .image = TEXT_AT(record, "Image")},
    };
    event_set_pod(&event, value_at(record, "Attributes"));
    if (!value_holds(value_at(record, "Type"), "container"))
        decoder_skip(decoder, "an event of an image, network, volume, pod or the system");
    else if (!container_action_named(TEXT_AT(record, "Status"), &event.container_action))
        decoder_skip(decoder, SKIPPED_CONTAINER_ACTION);
    else
        decoder_emit(decoder, &event);
}

const struct feed_format podman_events_format = {"podman-events", recognise, decode};
