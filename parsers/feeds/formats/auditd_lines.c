/* Gathers the lines of a raw audit.log into events, for auditd.c. An event is an object with a
 * member for each line, named by the line's type, and the members "node" and "time". */
#include "parsers/base/timestamp.h"
#include "parsers/feeds/formats.h"

/* An event without a closing line ends once this much time and this many lines have gone by. */
#define PATIENCE (2 * SECOND)
enum { PATIENCE_LINES = 8, MAX_OPEN = 128, MAX_HELD = 4 * FEED_MAX_RECORD };

static const char stamp_opener[] = "msg=audit(";

struct open_event {
    struct arena arena;
    struct value tree, *last;
    const char *node, *stamp;
    nanos time;
    struct feed_position start;
    uint64_t last_line;
    size_t size, values;
    bool has_call;
};

struct gathering {
    struct open_event events[MAX_OPEN]; /* oldest first */
    size_t count, held;
    struct arena spare;
};

struct heading {
    char *node, *type, *stamp, *body;
};

/* "[node=HOST ]type=NAME msg=audit(SECONDS.MILLIS:SERIAL):", perhaps after syslog's own words. */
static bool cut_heading(char *line, struct heading *out) {
    char *at = strstr(line, stamp_opener), *end = at ? strchr(at, ')') : NULL, *rest;
    if (!end)
        return false;
    *at = *end = '\0';
    *out = (struct heading){.stamp = at + strlen(stamp_opener), .body = end + 1 + (end[1] == ':')};
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (text_starts(word, "node="))
            out->node = word + strlen("node=");
        else if (text_starts(word, "type="))
            out->type = word + strlen("type=");
    }
    return out->type;
}

static size_t memory_of(const struct open_event *event) {
    return event->size + MIN(event->values, FEED_MAX_VALUES) * sizeof(struct value);
}

static void drop_event(struct gathering *gathering, size_t at) {
    struct open_event *event = &gathering->events[at];
    gathering->held -= memory_of(event);
    arena_free(&gathering->spare);
    arena_reset(&event->arena);
    gathering->spare = event->arena;
    memmove(event, event + 1, (--gathering->count - at) * sizeof *event);
}

static void close_event(struct gathering *gathering, struct decoder *decoder, size_t at) {
    struct open_event *event = &gathering->events[at];
    if (event->size > FEED_MAX_RECORD || event->values > FEED_MAX_VALUES)
        decoder_report(decoder, auditd_format.name, event->start, OUTCOME_UNREADABLE,
                       event->size > FEED_MAX_RECORD ? RECORD_TOO_LONG : RECORD_TOO_WIDE);
    else
        decode_as(decoder, &auditd_format, &event->tree, event->start);
    drop_event(gathering, at);
}

static void close_all(void *state, struct decoder *decoder) {
    struct gathering *gathering = state;
    while (gathering->count)
        close_event(gathering, decoder, 0);
}

static void close_overdue(struct gathering *gathering, struct decoder *decoder, const char *node,
                          nanos time, uint64_t line) {
    for (size_t i = 0; i < gathering->count;) {
        const struct open_event *event = &gathering->events[i];
        if (gathering->count == MAX_OPEN ||
            (line > event->last_line + PATIENCE_LINES && text_equal(node, event->node) &&
             (time > event->time + PATIENCE || time < event->time - HOUR)))
            close_event(gathering, decoder, i);
        else
            i++;
    }
}

static void open_event(struct gathering *gathering, struct decoder *decoder,
                       const struct heading *heading, struct feed_position start) {
    size_t time_size = strcspn(heading->stamp, ":");
    nanos time;
    if (time_parse(heading->stamp, time_size, &time) != TIME_OK)
        time = 0;
    close_overdue(gathering, decoder, heading->node, time, start.line);
    struct open_event *event = &gathering->events[gathering->count++];
    *event = (struct open_event){
        .arena = gathering->spare, .tree.type = VALUE_OBJECT, .time = time, .start = start};
    gathering->spare = (struct arena){0};
    event->node = arena_strdup(&event->arena, heading->node);
    event->stamp = arena_strdup(&event->arena, heading->stamp);
    event->size = strlen(heading->stamp) + (heading->node ? strlen(heading->node) : 0);
    gathering->held += event->size;
    event->last = value_add(&event->arena, &event->tree, "time",
                            arena_text(&event->arena, heading->stamp, time_size));
    if (event->node)
        value_add(&event->arena, &event->tree, "node", event->node);
}

/* Values keep their quotes, which tell text from hex. Byte 0x1D starts the enriched fields. */
static void add_line(struct open_event *event, const struct heading *heading) {
    struct value holder = {.type = VALUE_OBJECT};
    struct value *line =
        value_add(&event->arena, &holder, arena_strdup(&event->arena, heading->type), NULL);
    event->last = event->last->next = line;
    struct value **link = &line->first;
    char *rest, *body = arena_strdup(&event->arena, heading->body);
    for (char *word = strtok_r(body, " \x1d", &rest); word && event->values++ < FEED_MAX_VALUES;
         word = strtok_r(NULL, " \x1d", &rest)) {
        char *equals = strchr(word, '=');
        if (!equals)
            continue;
        *equals = '\0';
        holder.first = NULL;
        *link = value_add(&event->arena, &holder, word, equals + 1);
        link = &(*link)->next;
    }
}

static void gather(struct gathering *gathering, struct decoder *decoder,
                   const struct heading *heading, struct feed_position start) {
    size_t at = gathering->count;
    while (at && (strcmp(gathering->events[at - 1].stamp, heading->stamp) != 0 ||
                  !text_equal(gathering->events[at - 1].node, heading->node)))
        at--;
    bool last = text_equal(heading->type, "EOE");
    if (!at && last)
        return;
    if (!at) {
        open_event(gathering, decoder, heading, start);
        at = gathering->count;
    }
    struct open_event *event = &gathering->events[at - 1];
    gathering->held -= memory_of(event);
    if (event->size <= FEED_MAX_RECORD && event->values++ < FEED_MAX_VALUES) {
        event->size += strlen(heading->body) + strlen(heading->type);
        add_line(event, heading);
    }
    gathering->held += memory_of(event);
    event->last_line = start.line;
    event->has_call |= text_equal(heading->type, "SYSCALL");
    /* ausearch prints an event's lines in reverse. */
    if (last || (event->has_call && text_equal(heading->type, "PROCTITLE")))
        close_event(gathering, decoder, at - 1);
    while (gathering->held > MAX_HELD)
        close_event(gathering, decoder, 0);
}

static void take(void *state, struct decoder *decoder, char *line, struct feed_position start) {
    struct heading heading;
    line += strspn(line, " \t");
    if (text_starts(line, "----"))
        close_all(state, decoder);
    else if (!*line || *line == '#' || text_starts(line, "time->"))
        return;
    else if (!cut_heading(line, &heading))
        decoder_report(decoder, NULL, start, OUTCOME_UNREADABLE, "the line is no audit record");
    else if (strchr(heading.stamp, ' '))
        decoder_report(decoder, auditd_format.name, start, OUTCOME_UNREADABLE,
                       "the line comes from ausearch -i; export with ausearch --raw");
    else
        gather(state, decoder, &heading, start);
}

static void hold_back(const void *state, struct feed_position *position) {
    const struct gathering *gathering = state;
    if (gathering->count)
        *position = gathering->events[0].start;
}

static void forget(void *state) {
    struct gathering *gathering = state;
    while (gathering->count)
        drop_event(gathering, gathering->count - 1);
    arena_free(&gathering->spare);
}

const struct line_syntax auditd_syntax = {.state_size = sizeof(struct gathering),
                                          .take = take,
                                          .end = close_all,
                                          .hold_back = hold_back,
                                          .forget = forget,
                                          .release = forget};
