/* `docker events --format '{{json .}}'`, and the API's /events, in every version's shape. */
#include "parsers/feeds/formats.h"

static bool recognise(const struct value *record) {
    return (value_at(record, "Action") && value_at(record, "Actor")) ||
           (value_at(record, "status") && value_at(record, "id") && value_at(record, "from"));
}

/* Docker Desktop labels a container with its bind mounts. */
static void read_desktop_mounts(struct arena *arena, const struct value *attributes,
                                struct event *event) {
    for (const struct value *label = object_members(attributes); label; label = label->next)
        if (text_starts(label->key, "desktop.docker.io/") && text_ends(label->key, "/Source"))
            event_add_mount(arena, event, value_text(label));
}

/* Docker's word, or Podman's. */
static bool container_action_named(const char *word, enum container_action *out) {
    static const struct {
        const char *word;
        enum container_action action;
    } words[] = {{"create", CONTAINER_CREATED},  {"start", CONTAINER_STARTED},
                 {"die", CONTAINER_STOPPED},     {"died", CONTAINER_STOPPED},
                 {"destroy", CONTAINER_STOPPED}, {"remove", CONTAINER_STOPPED}};
    for (size_t i = 0; i < COUNT(words); i++) {
        if (text_equal(word, words[i].word)) {
            *out = words[i].action;
            return true;
        }
    }
    return false;
}

static void decode(struct decoder *decoder, const struct value *record) {
    static const char exec[] = "exec_start: ";
    const char *type = TEXT_AT(record, "Type"), *action = TEXT_AT(record, "Action", "status");
    if (type && !text_equal(type, "container")) {
        decoder_skip(decoder, "an event of an image, network, volume or the daemon");
        return;
    }
    const struct value *attributes = value_at(record, "Actor.Attributes");
    const char *image = TEXT_AT(attributes, "image");
    struct event event = {
        .kind = EVENT_CONTAINER,
        .time = decoder_time(decoder, VALUE_ANY(record, "timeNano", "time")),
        .container = {.id = field_container_id(&decoder->arena, TEXT_AT(record, "Actor.ID", "id")),
                      .name = TEXT_AT(attributes, "name"),
                      .image = image ? image : TEXT_AT(record, "from")},
    };
    event_set_pod(&event, attributes);
    read_desktop_mounts(&decoder->arena, attributes, &event);
    if (action && text_starts(action, exec) && action[strlen(exec)]) {
        event.kind = EVENT_PROCESS_START;
        command_set_joined(&decoder->arena, &event.process, action + strlen(exec));
    } else if (!container_action_named(action, &event.container_action)) {
        decoder_skip(decoder, SKIPPED_CONTAINER_ACTION);
        return;
    }
    decoder_emit(decoder, &event);
}

const struct feed_format docker_events_format = {"docker-events", recognise, decode};
