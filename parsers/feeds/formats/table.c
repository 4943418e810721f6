/* The flat hb_software_inventory, hb_process_activity, hb_file_activity and hb_dns_activity tables,
 * told apart by their columns. Their activity ids are OCSF's. */
#include <strings.h>

#include "parsers/feeds/formats.h"

enum column {
    HOST_NAME,
    TIME,
    PROCESS_NAME,
    PROCESS_PATH,
    COMMAND_LINE,
    USER,
    FILE_NAME,
    FILE_PATH,
    ACTIVITY,
    QUERY,
    HOST_ID,
    PACKAGE,
    VENDOR,
    SCOPE,
    HOST_ADDRESS,
    PID,
    PARENT_PID,
    CWD,
    VERSION,
    COLUMN_COUNT
};

static const char *const headings[COLUMN_COUNT] = {
    [HOST_NAME] = "device_hostname",
    [TIME] = "time",
    [PROCESS_NAME] = "process_name",
    [PROCESS_PATH] = "process_path",
    [COMMAND_LINE] = "process_cmd_line",
    [USER] = "user_name",
    [FILE_NAME] = "file_name",
    [FILE_PATH] = "file_path",
    [ACTIVITY] = "activity_id",
    [QUERY] = "query_hostname",
    [HOST_ID] = "device_uid",
    [PACKAGE] = "package_name",
    [VENDOR] = "vendor_name",
    [SCOPE] = "asset_scope",
    [HOST_ADDRESS] = "device_ip",
    [PID] = "process_pid",
    [PARENT_PID] = "process_parent_pid",
    [CWD] = "process_cwd",
    [VERSION] = "package_version",
};

static enum column column_named(const char *heading) {
    /* The exact spelling is by far the most common, and much quicker to find. */
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (*heading == *headings[column] && strcmp(heading, headings[column]) == 0)
            return column;
    enum column column = 0;
    while (column < COLUMN_COUNT && !key_resembles(heading, headings[column]))
        column++;
    return column;
}

bool table_has_column(const char *heading) {
    return column_named(heading) < COLUMN_COUNT;
}

/* Another vendor's record may have one column of the same name. */
static bool recognise(const struct value *record) {
    bool has_own = false, has_subject = false;
    for (const struct value *cell = record->first; cell; cell = cell->next) {
        enum column column = column_named(cell->key);
        has_own |=
            column == HOST_NAME || column == HOST_ID || column == COMMAND_LINE || column == QUERY;
        has_subject |= column == PROCESS_NAME || column == PROCESS_PATH || column == COMMAND_LINE ||
                       column == PID || column == FILE_NAME || column == FILE_PATH ||
                       column == QUERY || column == PACKAGE;
    }
    return has_own && has_subject && !VALUE_ANY(record, "class_uid", "type_uid");
}

/* Databases write these where they have no value. */
static bool is_empty(const struct value *cell) {
    const char *text = value_text(cell);
    return !text || strcmp(text, "NULL") == 0 || strcmp(text, "\\N") == 0;
}

static void decode_file(struct decoder *decoder, const struct value *const *cells,
                        struct event *event) {
    int64_t activity = value_number(cells[ACTIVITY], -1);
    if (activity < 0) {
        decoder_refuse(decoder, "activity_id is missing or is no number");
        return;
    }
    enum file_action action;
    if (!action_of_ocsf_activity(activity, &action)) {
        decoder_skip(decoder, SKIPPED_FILE_ACTION);
        return;
    }
    const char *path = value_text(cells[FILE_PATH]), *name = value_text(cells[FILE_NAME]);
    if (path && name && !*path_base(path)) /* the folder alone */
        path = arena_printf(&decoder->arena, "%s%s", path, name);
    decoder_emit_file(decoder, event, action, path ? path : name, NULL);
}

static void decode_package(struct decoder *decoder, const struct value *const *cells,
                           struct event *event) {
    const char *scope = value_text(cells[SCOPE]);
    if (scope && strcasecmp(scope, "endpoint") != 0) {
        decoder_skip(decoder, "software whose asset_scope is not endpoint");
        return;
    }
    event->kind = EVENT_PACKAGE;
    event->package = (struct event_package){value_text(cells[PACKAGE]), value_text(cells[VERSION]),
                                            value_text(cells[VENDOR])};
    decoder->timeless = true;
    decoder_emit(decoder, event);
}

static void decode_process(struct decoder *decoder, const struct value *const *cells,
                           struct event *event) {
    int64_t activity = value_number(cells[ACTIVITY], 1);
    event->kind = activity == 2 ? EVENT_PROCESS_EXIT : EVENT_PROCESS_START;
    if (activity <= 2)
        decoder_emit(decoder, event);
    else
        decoder_skip(decoder, SKIPPED_PROCESS_ACTION);
}

static void decode(struct decoder *decoder, const struct value *record) {
    const struct value *cells[COLUMN_COUNT + 1] = {0};
    /* Without its subject, a row of another table must not pass for a process start. */
    bool is_dns = false, is_file = false;
    for (const struct value *cell = record->first; cell; cell = cell->next) {
        enum column column = column_named(cell->key);
        is_dns |= column == QUERY;
        is_file |= column == FILE_PATH || column == FILE_NAME;
        if (!is_empty(cell))
            cells[column] = cell;
    }
    struct event event = {
        .time = decoder_time(decoder, cells[TIME]),
        .host = {.name = value_text(cells[HOST_NAME]), .id = value_text(cells[HOST_ID])},
        .process = {.pid = field_pid(cells[PID]),
                    .parent_pid = field_pid(cells[PARENT_PID]),
                    .name = value_text(cells[PROCESS_NAME]),
                    .path = value_text(cells[PROCESS_PATH]),
                    .command_line = value_text(cells[COMMAND_LINE]),
                    .cwd = value_text(cells[CWD]),
                    .user = value_text(cells[USER])},
    };
    event_add_address(&decoder->arena, &event, cells[HOST_ADDRESS]);
    bool has_command = cells[COMMAND_LINE] || cells[PROCESS_PATH];
    if (cells[PACKAGE] || cells[VENDOR] || cells[SCOPE]) {
        decode_package(decoder, cells, &event);
    } else if (cells[FILE_PATH] || cells[FILE_NAME] || (is_file && !cells[QUERY] && !has_command)) {
        decode_file(decoder, cells, &event);
    } else if (cells[QUERY] || (is_dns && !has_command)) {
        event.kind = EVENT_DNS;
        decoder_emit_lookup(decoder, &event, value_text(cells[QUERY]));
    } else {
        decode_process(decoder, cells, &event);
    }
}

const struct feed_format table_format = {"table", recognise, decode};
