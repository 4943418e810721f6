#include "sensor/endpoint/processes/hosts.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/facts/addresses.h"

enum { MAX_COMPARED = 16, SOURCE_OVERHEAD = 512 };

const char *tracker_intern(struct tracker *tracker, const char *text) {
    if (!text)
        return NULL;
    bool added;
    size_t length = strlen(text);
    const void *entry = table_get(&tracker->texts, text, length, 0, &added);
    tracker->bytes += added ? length + ENTRY_OVERHEAD : 0;
    return table_key(entry);
}

void host_invalidate(struct tracker *tracker, struct host *host) {
    host->generation++;
    if (host->dirty)
        return;
    host->dirty = true;
    host->next_dirty = tracker->dirty;
    tracker->dirty = host;
}

void host_keep_saved(struct tracker *tracker, struct host *host, struct cursor bytes) {
    tracker->bytes += bytes.left - host->saved.left;
    free((void *)host->saved.at);
    host->saved =
        cursor_of(bytes.left ? memcpy(must_realloc(NULL, bytes.left), bytes.at, bytes.left) : NULL,
                  bytes.left);
    host->saved_generation = host->generation;
}

void host_note_agent(struct tracker *tracker, struct host *host) {
    if (!host->has_agent)
        host_invalidate(tracker, host);
    host->has_agent = true;
}

static struct group *group_get(struct tracker *tracker, const struct identity *identity) {
    char partition[PARTITION_SIZE];
    host_partition(identity, partition);
    struct group *group =
        table_get(&tracker->groups, partition, strlen(partition), sizeof *group, NULL);
    group->partition = table_key(group);
    group->hash = hash_text(0, partition);
    return group;
}

/* The host that the group's newest source shares with an older one, or NULL. */
static struct host *shared_host(struct tracker *tracker, const struct group *group) {
    if (group->source_count > MAX_COMPARED)
        return NULL;
    struct identity identities[MAX_COMPARED] = {0};
    struct resolved_host resolved[MAX_COMPARED];
    struct host *hosts[MAX_COMPARED];
    size_t count = 0;
    for (struct source *source = group->sources; source; source = source->next_in_group) {
        hosts[count] = source->host;
        identities[count++] = source->identity;
    }
    identities_resolve(identities, count, resolved, &tracker->scratch);
    for (size_t i = 1; i < count; i++)
        if (text_equal(resolved[i].id, resolved[0].id))
            return hosts[i];
    return NULL;
}

static bool declared_middleman(const struct config *config, const struct group *group) {
    for (size_t i = 0; i < config->host_count; i++) {
        const struct declared_host *declared = &config->hosts[i];
        struct identity identity = {.tool = "config", .name = declared->name};
        char partition[PARTITION_SIZE];
        if (declared->name && is_middleman(declared) &&
            text_equal(host_partition(&identity, partition), group->partition))
            return true;
    }
    return false;
}

void hosts_read_config(struct tracker *tracker) {
    TABLE_EACH(struct source, source, &tracker->sources)
        source->host->middleman.declared =
            declared_middleman(tracker->policy->config, source->group);
}

/* The source's texts follow it in its table entry. */
static void source_init(struct tracker *tracker, struct source *source,
                        const struct identity *identity) {
    char *texts = (char *)(source + 1);
    source->identity.tool = texts;
    texts = stpcpy(texts, identity->tool) + 1;
    if (identity->id) {
        source->identity.id = texts;
        texts = stpcpy(texts, identity->id) + 1;
    }
    if (identity->name) {
        source->identity.name = texts;
        stpcpy(texts, identity->name);
    }
    source->tool_hash = hash_text(0, identity->tool);
    source->hash = hash_text(source->tool_hash, identity->id ?: identity->name);
    struct group *group = source->group = group_get(tracker, identity);
    source->next_in_group = group->sources;
    group->sources = source;
    group->source_count++;
    source->host = shared_host(tracker, group);
    if (!source->host) {
        uint64_t serial = ++tracker->serial;
        source->host =
            table_get(&tracker->hosts, &serial, sizeof serial, sizeof(struct host), NULL);
        *source->host = (struct host){.serial = serial, .generation = 1};
        source->host->middleman.declared = declared_middleman(tracker->policy->config, group);
        tracker->stats.hosts++;
    }
    source->host->source_count++;
}

/* A device stays under the name that it first came with, so that a rename moves no facts. */
struct source *source_get(struct tracker *tracker, const struct identity *identity) {
    struct source *source = tracker->last_source;
    if (!source || !identity_equal(&source->identity, identity)) {
        struct buffer *key = &tracker->buffer;
        buffer_truncate(key, 0);
        buffer_pack_text(key, identity->tool);
        buffer_pack_text(key, identity->id);
        buffer_pack_text(key, identity->id ? NULL : identity->name);
        size_t size =
            sizeof *source + key->size + (identity->name ? strlen(identity->name) : 0) + 2;
        bool added;
        source = table_get(&tracker->sources, key->data, key->size, size, &added);
        if (added) {
            source_init(tracker, source, identity);
            source->size = size + key->size + sizeof(struct host) + SOURCE_OVERHEAD;
            tracker->source_bytes += source->size;
            tracker->bytes += source->size;
        }
        table_touch(&tracker->groups, source->group);
    }
    return tracker->last_source = source;
}

const char *source_site(const struct tracker *tracker, const struct source *source) {
    return source->site ?: tracker->policy->config->site;
}

void group_remove(struct tracker *tracker, struct group *group) {
    for (struct source *source = group->sources, *next; source; source = next) {
        next = source->next_in_group;
        if (--source->host->source_count == 0) {
            host_keep_saved(tracker, source->host, (struct cursor){0});
            table_remove(&tracker->hosts, source->host);
        }
        tracker->source_bytes -= source->size;
        tracker->bytes -= source->size;
        table_remove(&tracker->sources, source);
    }
    table_remove(&tracker->groups, group);
    tracker->last_source = NULL;
    tracker->hand = NULL;
}
