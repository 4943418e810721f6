/* To read a new field, add its member in view.h and its row here. */
#include "sensor/output/view.h"

enum member_kind {
    MEMBER_TEXT,
    MEMBER_TIME,
    MEMBER_NUMBER,
    MEMBER_FLAG,
    MEMBER_SEVERITY,
    MEMBER_PRESENCE,
    MEMBER_JSON,
    MEMBER_TEXTS,
    MEMBER_OBJECT,
    MEMBER_OBJECTS,
};

/* A table ends with a NULL key. The empty key stands for the object itself. */
struct member {
    const char *key;
    size_t offset;
    enum member_kind kind;
    const struct member *inner;
    size_t item_size;
};

/* Rows for members of VIEW, which is defined before each table. */
#define ROW(key, name, ...)                                                                        \
    { key, offsetof(VIEW, name), .kind = __VA_ARGS__ }
#define TEXT(name) ROW(#name, name, MEMBER_TEXT)
#define TIME(name) ROW(#name, name, MEMBER_TIME)
#define NUMBER(name) ROW(#name, name, MEMBER_NUMBER)
#define FLAG(name) ROW(#name, name, MEMBER_FLAG)
#define TEXTS(name) ROW(#name, name, MEMBER_TEXTS)
#define OBJECT(name, table) ROW(#name, name, MEMBER_OBJECT, table)
#define OBJECTS(name, table) ROW(#name, name, MEMBER_OBJECTS, table, sizeof *(VIEW){0}.name.items)
#define SEVERITY ROW("severity", severity, MEMBER_SEVERITY)
#define ITSELF ROW("", json, MEMBER_JSON)
#define CITED ROW("", cited, MEMBER_OBJECT, citation)

/* clang-format off */
#define VIEW struct citation_view
static const struct member citation[] = {TIME(time), TEXT(source), NUMBER(record), {0}};
#undef VIEW
#define VIEW struct process_view
static const struct member process[] = {
    NUMBER(pid), TEXT(name), TEXT(command_line), TEXT(cwd), TIME(start), {0}};
#undef VIEW
#define VIEW struct container_view
static const struct member container[] = {
    TEXT(id), TEXT(name), TEXT(image), TEXT(pod), TEXT(namespace), {0}};
#undef VIEW
#define VIEW struct attribution_view
static const struct member attribution[] = {TEXT(method), CITED, {0}};
#undef VIEW
#define VIEW struct evidence_view
static const struct member evidence[] = {
    ITSELF, CITED, TEXT(signal), TEXT(summary), TEXT(sensor), TEXT(user), TEXT(login_user),
    OBJECT(process, process), OBJECTS(ancestry, process), OBJECT(container, container),
    TEXT(path), TEXT(object), TEXT(protocol), TEXT(name), TEXT(named_by), TEXT(transport),
    TEXT(community_id), TEXT(ja4), TEXT(client_ip), TEXT(server_ip), NUMBER(client_port),
    NUMBER(server_port), NUMBER(bytes_out), NUMBER(bytes_in),
    ROW("bytes_out", has_bytes, MEMBER_PRESENCE), OBJECT(attribution, attribution), {0}};
#undef VIEW
#define VIEW struct approval_view
static const struct member approval[] = {
    ITSELF, TEXT(id), TEXT(agent), TEXT(host), TEXT(user), TEXT(reason), TEXT(mismatch),
    TEXTS(providers), TIME(starts), TIME(expires), {0}};
#undef VIEW
#define VIEW struct asset_view
static const struct member asset[] = {TEXT(name), TEXT(kind), TEXT(result), FLAG(harmed), {0}};
#undef VIEW
#define VIEW struct file_view
static const struct member file[] = {TEXT(path), TEXT(signal), {0}};
#undef VIEW
#define VIEW struct daily_view
static const struct member daily[] = {
    TIME(day), TEXT(provider), NUMBER(count), NUMBER(bytes_out), NUMBER(bytes_in), {0}};
#undef VIEW
#define VIEW struct inventory_item_view
static const struct member inventory_item[] = {
    TEXT(kind), TEXT(name), TEXT(user), TIME(first_seen), TIME(last_seen), NUMBER(count),
    NUMBER(bytes_out), NUMBER(bytes_in), OBJECTS(daily, daily), {0}};
#undef VIEW
#define VIEW struct prevalence_view
static const struct member prevalence[] = {NUMBER(hosts), FLAG(rare), TIME(first_seen), {0}};
#undef VIEW
#define VIEW struct triage_view
static const struct member triage[] = {
    TEXT(status), TEXT(by), TEXT(note), TEXT(sensor_verdict), TEXT(assignee), FLAG(isolated), {0}};
#undef VIEW
#define VIEW struct previous_view
static const struct member previous[] = {TEXT(stage), TEXT(verdict), TEXT(route), SEVERITY, {0}};
#undef VIEW
#define VIEW struct details_view
static const struct member details[] = {
    TEXT(note), TEXT(result), TEXT(assignee), TEXT(batch), NUMBER(revision), {0}};
#undef VIEW
#define VIEW struct record_view
static const struct member any_record[] = {
    ITSELF, TEXT(type), TEXT(id), TEXT(summary), TEXT(state), TIME(time), SEVERITY,
    TEXT(session), TEXT(group), TEXT(superseded_by), TEXT(rules_version), NUMBER(revision),
    NUMBER(held_back), TIME(start), TIME(last_seen), TIME(end),
    TEXT(host), TEXT(host_id), TEXT(host_known_from), TEXT(site), TEXT(user), TEXT(agent),
    TEXT(likely_agent), TEXTS(addresses), TEXTS(providers), TEXTS(mcp_servers),
    TEXTS(unlisted_hosts), OBJECT(process, process), OBJECTS(containers, container),
    OBJECT(approval, approval), OBJECT(nearest_approval, approval),
    TEXT(stage), TEXT(verdict), TEXT(confidence), TEXT(route), TEXT(reason),
    TEXTS(signals), TEXTS(new_signals), TEXTS(attack), TEXTS(blind_spots),
    ROW("counts", counts, MEMBER_JSON), OBJECTS(assets, asset), OBJECTS(changed_files, file),
    NUMBER(bytes_out), NUMBER(bytes_in), OBJECT(prevalence, prevalence),
    OBJECTS(daily, daily), OBJECTS(evidence, evidence), OBJECT(triage, triage),
    TEXT(change), OBJECT(previous, previous),
    TEXT(sensor), TEXT(condition), TEXT(subject),
    TEXT(action), TEXT(actor), OBJECT(details, details),
    OBJECTS(items, inventory_item), {0}};
#undef VIEW
#define VIEW struct input_view
static const struct member input[] = {
    TEXT(source), TEXT(kind), TEXT(format), TEXT(error), NUMBER(records), NUMBER(used),
    NUMBER(unreadable), {0}};
#undef VIEW
#define VIEW struct packets_view
static const struct member packets[] = {NUMBER(packets), NUMBER(bytes), NUMBER(names), {0}};
#undef VIEW
#define VIEW struct hosts_view
static const struct member hosts[] = {
    NUMBER(in_feeds), NUMBER(on_wire), NUMBER(in_both), NUMBER(without_feed), NUMBER(out_of_scope),
    {0}};
#undef VIEW
#define VIEW struct hole_view
static const struct member hole[] = {TEXT(side), TEXT(cause), TIME(start), TIME(end), {0}};
#undef VIEW
#define VIEW struct coverage_view
static const struct member coverage[] = {
    TIME(start), TIME(end), TIME(since), TIME(until), OBJECTS(inputs, input),
    OBJECTS(holes, hole), OBJECT(left_out, hole), NUMBER(covered_seconds),
    OBJECT(packets, packets), OBJECT(hosts, hosts), TEXTS(gaps), {0}};
/* clang-format on */

static void read_object(const json_t *object, const struct member *members, void *out,
                        struct arena *arena);

static void read_text_list(const json_t *array, struct text_list *out, struct arena *arena) {
    out->items = (const char **)arena_alloc(arena, json_array_size(array) * sizeof *out->items);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            out->items[out->count++] = json_string_value(json_array_get(array, i));
}

static void read_objects(const json_t *array, const struct member *member, void *out,
                         struct arena *arena) {
    char *items = arena_alloc(arena, json_array_size(array) * member->item_size);
    VIEW_LIST(void) list = {items, json_array_size(array)};
    for (size_t i = 0; i < list.count; i++)
        read_object(json_array_get(array, i), member->inner, items + i * member->item_size, arena);
    memcpy(out, &list, sizeof list);
}

static void read_member(const json_t *object, const struct member *member, void *out,
                        struct arena *arena) {
    const json_t *value = *member->key ? json_object_get(object, member->key) : object;
    if (!value)
        return;
    switch (member->kind) {
    case MEMBER_TEXT:
        *(const char **)out = json_string_value(value);
        break;
    case MEMBER_TIME:
        *(nanos *)out = record_time(object, member->key);
        break;
    case MEMBER_NUMBER:
        *(int64_t *)out = json_integer_value(value);
        break;
    case MEMBER_FLAG:
    case MEMBER_PRESENCE:
        *(bool *)out = member->kind == MEMBER_PRESENCE || json_is_true(value);
        break;
    case MEMBER_SEVERITY:
        if (!severity_parse(json_string_value(value), out))
            *(enum severity *)out = SEVERITY_INFO;
        break;
    case MEMBER_JSON:
        *(const json_t **)out = value;
        break;
    case MEMBER_TEXTS:
        if (arena && json_array_size(value))
            read_text_list(value, out, arena);
        break;
    case MEMBER_OBJECT:
        read_object(value, member->inner, out, arena);
        break;
    case MEMBER_OBJECTS:
        if (arena && json_array_size(value))
            read_objects(value, member, out, arena);
        break;
    }
}

/* `out` starts zeroed. */
static void read_object(const json_t *object, const struct member *members, void *out,
                        struct arena *arena) {
    for (; json_is_object(object) && members->key; members++)
        read_member(object, members, (char *)out + members->offset, arena);
}

struct record_view view_record(const json_t *record, struct arena *arena) {
    struct record_view view = {0};
    read_object(record, any_record, &view, arena);
    view.kind = record_type_named(view.type);
    return view;
}

struct coverage_view view_coverage(const json_t *record, struct arena *arena) {
    struct coverage_view view = {0};
    read_object(record, coverage, &view, arena);
    return view;
}

struct approval_view view_approval(const json_t *json, struct arena *arena) {
    struct approval_view view = {0};
    read_object(json, approval, &view, arena);
    return view;
}

enum record_type record_type_named(const char *name) {
    static const char *const names[RECORD_TYPES] = {
        [RECORD_ALERT] = "alert",           [RECORD_SESSION] = "session",
        [RECORD_CORRECTION] = "correction", [RECORD_HEALTH] = "health",
        [RECORD_AUDIT] = "audit",           [RECORD_INVENTORY] = "inventory",
        [RECORD_COVERAGE] = "coverage",
    };
    for (enum record_type type = 0; type < RECORD_TYPES; type++)
        if (text_equal(names[type], name))
            return type;
    return RECORD_OTHER;
}

bool view_has_key(const char *key) {
    for (const struct member *member = any_record; member->key; member++)
        if (*key && text_equal(member->key, key))
            return true;
    return false;
}
