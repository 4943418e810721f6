#include "parsers/feeds/fields.h"

#include <stdlib.h>
#include <strings.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "parsers/feeds/limits.h"

enum { SHORT_ID_SIZE = 12 };

nanos field_time(const struct value *value) {
    const char *text = value_text(value);
    nanos time;
    return text && time_parse(text, strlen(text), &time) == TIME_OK ? time : 0;
}

nanos field_lease_length(const char *seconds) {
    unsigned long long number = seconds && *seconds != '-' ? strtoull(seconds, NULL, 10) : 0;
    return (nanos)MIN(number, UINT32_MAX) * SECOND;
}

uint32_t field_pid(const struct value *value) {
    int64_t pid = value_number(value, 0);
    const char *text = pid ? NULL : value_text(value);
    if (text && text[0] == '0' && text[1] == 'x') /* as Windows' security log has it */
        pid = strtoll(text, NULL, 16);
    return pid > 0 && pid < PID_STAND_IN ? (uint32_t)pid : 0;
}

uint32_t field_stand_in_pid(const struct value *key) {
    const char *text = value_text(key);
    if (!text)
        return 0;
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (uint8_t)ascii_lower(*text)) * 16777619U;
    return hash | PID_STAND_IN;
}

const char *field_guid(struct arena *arena, const struct value *key) {
    enum { GUID_SIZE = 36 };
    const char *text = value_text(key);
    if (!text || !text[strspn(text, "{0-}")])
        return NULL;
    const char *digits = text + (*text == '{');
    if (strspn(digits, "0123456789abcdefABCDEF-") != GUID_SIZE ||
        (digits[GUID_SIZE] && digits[GUID_SIZE] != '}'))
        return text;
    return text_lower(arena_text(arena, digits, GUID_SIZE));
}

const char *field_user(struct arena *arena, const struct value *name_or_uid) {
    const char *text = value_text(name_or_uid);
    int64_t uid = value_number(name_or_uid, 0);
    if (!text || uid < 0 || uid == UINT32_MAX || strcmp(text, "unset") == 0)
        return NULL;
    /* Data frames save 1000 as 1000.0. */
    size_t digits = strspn(text, "0123456789");
    return digits && strcmp(text + digits, ".0") == 0 ? arena_text(arena, text, digits) : text;
}

struct ip field_ip(const struct value *value) {
    const char *text = value_text(value);
    struct ip ip;
    return text && ip_parse(text, &ip) ? ip : (struct ip){{0}};
}

struct endpoint field_endpoint(const struct value *address, const struct value *port) {
    int64_t number = value_number(port, 0);
    return (struct endpoint){field_ip(address),
                             number > 0 && number <= UINT16_MAX ? (uint16_t)number : 0};
}

uint8_t field_transport(const struct value *name_or_number) {
    const char *text = value_text(name_or_number);
    if (!text)
        return 0;
    if (text_starts(text, "IPPROTO_"))
        text += strlen("IPPROTO_");
    if (strcasecmp(text, "tcp") == 0 || strcmp(text, "6") == 0)
        return TRANSPORT_TCP;
    return strcasecmp(text, "udp") == 0 || strcmp(text, "17") == 0 ? TRANSPORT_UDP : 0;
}

const char *field_name(struct arena *arena, const char *text) {
    if (!text || *text == '[')
        return NULL;
    const char *colon = strchrnul(text, ':');
    if (*colon && strchr(colon + 1, ':'))
        return NULL;
    size_t size = (size_t)(colon - text);
    size -= size && text[size - 1] == '.';
    char *name = text_lower(arena_text(arena, text, size));
    struct ip address;
    return !size || (*name <= '9' && ip_parse(name, &address)) ? NULL : name;
}

const char *field_container_id(struct arena *arena, const char *text) {
    if (!text || strcmp(text, "host") == 0)
        return NULL;
    const char *scheme_end = strstr(text, "://");
    if (scheme_end)
        text = scheme_end + 3;
    return *text ? text_lower(arena_text(arena, text, strnlen(text, SHORT_ID_SIZE))) : NULL;
}

const char *field_image(struct arena *arena, const char *repository, const char *tag) {
    if (!repository || !tag || strchr(path_base(repository), ':'))
        return repository;
    return arena_printf(arena, "%s:%s", repository, tag);
}

const char *field_path(struct arena *arena, const char *folder, const char *path) {
    if (!path || *path == '/' || !folder)
        return path;
    while (text_starts(path, "./"))
        path += 2;
    return arena_printf(arena, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", path);
}

static void add_ip(struct arena *arena, const struct ip **list, size_t *count, struct ip ip) {
    for (size_t i = 0; i < *count; i++)
        if (ip_equal((*list)[i], ip))
            return;
    if (*count == FEED_MAX_ADDRESSES || !ip_is_known(ip))
        return;
    struct ip *items = (struct ip *)*list;
    ARENA_PUSH(arena, items, *count, ip);
    *list = items;
}

void event_add_address(struct arena *arena, struct event *event, const struct value *address) {
    VALUE_EACH(item, address) {
        struct ip ip = field_ip(item);
        if (!ip_is_loopback(ip) && !ip_is_link_local(ip) && !ip_is_multicast(ip))
            add_ip(arena, &event->host.addresses, &event->host.address_count, ip);
    }
}

void event_add_answer(struct arena *arena, struct event *event, const char *text) {
    struct ip ip;
    if (text && ip_parse(text, &ip))
        add_ip(arena, &event->net.answers, &event->net.answer_count, ip);
}

void event_add_answers(struct arena *arena, struct event *event, const char *text) {
    for (size_t size; text && *(text += strspn(text, " ,;")); text += size) {
        size = strcspn(text, " ,;");
        char word[IP_TEXT_SIZE] = "";
        if (size < sizeof word)
            event_add_answer(arena, event, memcpy(word, text, size));
    }
}

void event_set_pod(struct event *event, const struct value *labels) {
    event->container.pod = TEXT_AT(labels, "io.kubernetes.pod.name");
    event->container.namespace_name = TEXT_AT(labels, "io.kubernetes.pod.namespace");
}

void event_add_mount(struct arena *arena, struct event *event, const char *source) {
    if (!source || !*source || event->container.mount_count == FEED_MAX_MOUNTS)
        return;
    const char **mounts = (const char **)event->container.mounts;
    ARENA_PUSH(arena, mounts, event->container.mount_count, source);
    event->container.mounts = mounts;
}

bool event_add_ancestor(struct arena *arena, struct event *event, struct event_process ancestor) {
    if (event->ancestor_count == FEED_MAX_ANCESTORS ||
        !(ancestor.pid || ancestor.guid || ancestor.name || ancestor.path || ancestor.command_line))
        return false;
    struct event_process *ancestors = (struct event_process *)event->ancestors;
    ARENA_PUSH(arena, ancestors, event->ancestor_count, ancestor);
    event->ancestors = ancestors;
    return true;
}

void event_set_request(struct arena *arena, struct event *event, const char *method,
                       const char *target, const char *host) {
    event->net.method = method;
    const char *scheme_end = target && *target != '/' ? strstr(target, "://") : NULL;
    if (target && text_equal(method, "CONNECT")) {
        host = target;
        target = NULL;
    } else if (scheme_end) {
        size_t size = strcspn(scheme_end + 3, "/?#");
        host = arena_text(arena, scheme_end + 3, size);
        target = scheme_end + 3 + size;
    }
    if (host && strchr(host, '@'))
        host = strrchr(host, '@') + 1;
    event->net.name = field_name(arena, host);
    if (target && *target == '/')
        event->net.path = arena_text(arena, target, strcspn(target, "?#"));
}

bool action_of_ocsf_activity(int64_t activity, enum file_action *out) {
    static const enum file_action actions[] = {
        [1] = FILE_CREATED, FILE_READ, FILE_WRITTEN, FILE_DELETED, FILE_RENAMED};
    if (activity < 1 || activity >= (int64_t)COUNT(actions))
        return false;
    *out = actions[activity];
    return true;
}

bool action_of_open_flags(uint64_t flags, enum file_action *out) {
    enum { ACCESS_MODE = 03, PATH_ONLY = 010000000 };
    *out = flags & ACCESS_MODE ? FILE_WRITTEN : FILE_READ;
    return !(flags & PATH_ONLY);
}

static bool is_windows_path(const char *path) {
    return path[0] == '\\' || (path[0] && path[1] == ':' && (path[2] == '\\' || path[2] == '/'));
}

bool looks_like_windows(const struct event *event) {
    const struct event_process *process = &event->process;
    const char *line = process->command_line;
    const char *paths[] = {process->path, process->cwd, event->file.path,
                           line && *line == '"' ? line + 1 : line};
    for (size_t i = 0; i < COUNT(paths); i++)
        if (paths[i] && (paths[i][0] == '/' || is_windows_path(paths[i])))
            return paths[i][0] != '/';
    return process->name && text_glob("*.exe", process->name);
}
