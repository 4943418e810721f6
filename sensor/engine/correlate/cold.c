#include "sensor/engine/correlate/cold.h"

#include <stdlib.h>

/* Bounds the memory and the time that one late fact can cost. */
enum { MAX_COLD_ENTRIES = 100000, KEY_SIZE = 4 };

struct cold_key {
    uint32_t key;
    nanos from;
    bool found;
};

uint64_t key_of_connection(const struct fact_net *net) {
    return hash_bytes((uint64_t)net->client.port << 16 | net->server.port, &net->server.ip,
                      sizeof net->server.ip);
}

uint64_t key_of_root(const struct root *root) {
    return hash_text(root->pid, root->agent);
}

uint64_t key_of_container(const struct fact_container *container) {
    return hash_text(0, container->id ?: container->name);
}

void cold_add(struct partition *partition, struct cold_writer *writer, uint64_t id,
              enum packed_role role) {
    const struct partition_entry *entry = partition_find(partition, id);
    if (!entry)
        return;
    struct packed_entry packed = partition_encode(partition, entry);
    packed.role = role;
    ARENA_PUSH(partition->arena, writer->entries.items, writer->entries.count, packed);
    writer->block.count += role == PACKED_PLAIN;
    if (entry->fact)
        writer->block.latest =
            MAX(writer->block.latest, MAX(fact_moment(entry->fact), entry->fact->received));
}

void cold_add_key(struct partition *partition, struct cold_writer *writer, uint64_t key) {
    struct cursor *keys = &writer->block.keys;
    if (keys->left &&
        cursor_uint(&(struct cursor){.at = keys->at + keys->left - KEY_SIZE, .left = KEY_SIZE},
                    KEY_SIZE) == (uint32_t)key)
        return;
    for (size_t byte = KEY_SIZE; byte--;)
        ARENA_PUSH(partition->arena, writer->keys, keys->left, (uint8_t)(key >> 8 * byte));
    keys->at = writer->keys;
}

static void change_block(struct partition *partition, uint64_t id, struct cursor bytes) {
    ARENA_PUSH(partition->arena, partition->blocks, partition->change.block_count,
               (struct store_block){id, bytes});
    partition->repack = true;
}

nanos cold_write(struct partition *partition, struct cold_writer *writer, nanos until) {
    const struct evaluation *evaluation = partition->evaluation;
    struct pack *pack = &partition->pack;
    struct cold_block block = writer->block;
    if (pack->block_count) /* blocks expire in order */
        block.latest = MAX(block.latest, pack->blocks[pack->block_count - 1].latest);
    if (!writer->entries.count || (block.latest < evaluation->horizon && !block.sessions_from))
        return block.latest;
    block.until = until;
    /* Following the clock keeps an id from coming again after the partition was lost or empty. */
    block.id = pack->last_block_id = MAX(pack->last_block_id + 1, (uint64_t)evaluation->now / 1000);
    struct cursor bytes = block_encode(evaluation->packer, writer->entries);
    change_block(partition, block.id,
                 cursor_of(arena_copy(partition->arena, bytes.at, bytes.left), bytes.left));
    ARENA_PUSH(partition->arena, pack->blocks, pack->block_count, block);
    partition_wake_when_final(partition, block.latest);
    return block.latest;
}

void cold_seek(struct partition *partition, struct cold_search *search, uint64_t key, nanos from) {
    ARENA_PUSH(partition->arena, search->keys, search->count,
               (struct cold_key){.key = (uint32_t)key, .from = from});
}

static int by_key(const void *left, const void *right) {
    return ORDER(((const struct cold_key *)left)->key, ((const struct cold_key *)right)->key);
}

/* Sorts the keys and merges equal ones. Returns a bit for each value of their lowest six bits. */
static uint64_t prepare(struct cold_search *search, nanos *earliest) {
    qsort(search->keys, search->count, sizeof *search->keys, by_key);
    uint64_t filter = 0;
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        struct cold_key key = search->keys[i];
        if (kept && search->keys[kept - 1].key == key.key)
            search->keys[kept - 1].from = MIN(search->keys[kept - 1].from, key.from);
        else
            search->keys[kept++] = key;
        filter |= UINT64_C(1) << key.key % 64;
        *earliest = MIN(*earliest, key.from);
    }
    search->count = kept;
    return filter;
}

size_t cold_find(const struct partition *partition, struct cold_search *search) {
    const struct pack *pack = &partition->pack;
    size_t oldest = pack->block_count;
    nanos earliest = TIME_NEVER;
    uint64_t filter = search->count ? prepare(search, &earliest) : 0;
    for (size_t i = pack->block_count; i--;) {
        const struct cold_block *block = &pack->blocks[i];
        for (struct cursor keys = block->keys; block->until > earliest && keys.left >= KEY_SIZE;) {
            struct cold_key sought = {.key = cursor_uint(&keys, KEY_SIZE)};
            struct cold_key *key =
                filter >> sought.key % 64 & 1
                    ? bsearch(&sought, search->keys, search->count, sizeof *search->keys, by_key)
                    : NULL;
            if (key && !key->found && block->until > key->from) {
                key->found = true;
                oldest = i;
            }
        }
    }
    return oldest;
}

size_t cold_first_after(const struct partition *partition, nanos time) {
    size_t first = 0;
    while (first < partition->pack.block_count && partition->pack.blocks[first].until <= time)
        first++;
    return first;
}

static enum store_status take_block(struct partition *partition, const struct cold_block *block,
                                    bool sessions_only) {
    change_block(partition, block->id, (struct cursor){0});
    if (sessions_only && !block->sessions_from)
        return STORE_OK;
    struct cursor bytes;
    struct store *store = partition->store;
    enum store_status status = store->ops->load_block(store, partition->change.partition, block->id,
                                                      partition->arena, &bytes);
    if (status != STORE_OK)
        return status;
    struct packed_entries entries;
    if (block_decode(partition->evaluation->packer, bytes, partition->arena, &entries) !=
        PARSE_OK) {
        partition->damaged = true;
        return STORE_OK;
    }
    for (size_t i = 0; i < entries.count; i++)
        if (!sessions_only || entries.items[i].role == PACKED_SESSION)
            partition_restore(partition, &entries.items[i]);
    return STORE_OK;
}

enum store_status cold_restore(struct partition *partition, size_t first) {
    struct pack *pack = &partition->pack;
    enum store_status status = STORE_OK;
    while (pack->block_count > first && status == STORE_OK)
        status = take_block(partition, &pack->blocks[--pack->block_count], false);
    return status;
}

enum store_status cold_expire(struct partition *partition, bool all) {
    const struct evaluation *evaluation = partition->evaluation;
    struct pack *pack = &partition->pack;
    uint64_t total = 0;
    for (size_t i = 0; i < pack->block_count; i++)
        total += pack->blocks[i].count;
    enum store_status status = STORE_OK;
    size_t gone = 0;
    for (; gone < pack->block_count && status == STORE_OK; gone++) {
        const struct cold_block *block = &pack->blocks[gone];
        bool is_final = all || block->latest < evaluation->horizon;
        if (!is_final && total <= MAX_COLD_ENTRIES) {
            partition_wake_when_final(partition, block->latest);
            break;
        }
        if (!is_final)
            pack->lost_until = MAX(pack->lost_until, block->until);
        total -= block->count;
        status = take_block(partition, block, true);
    }
    pack->block_count -= gone;
    if (gone)
        memmove(pack->blocks, pack->blocks + gone, pack->block_count * sizeof *pack->blocks);
    return status;
}
