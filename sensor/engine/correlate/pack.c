#include "sensor/engine/correlate/pack.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/engine/correlate/notes.h"

/* Both start as every stored entry does: a format, then the kind as field 0. The format is above
 * that of facts, so that releases which know no packs leave them alone. */
enum { PACK_FORMAT = 2, COMPRESSION_LEVEL = 1, MAX_UNPACKED = 1 << 29 };

void packer_free(struct packer *packer) {
    ZSTD_freeCCtx(packer->compressor);
    ZSTD_freeDCtx(packer->decompressor);
    buffer_free(&packer->plain);
    buffer_free(&packer->packed);
}

static void pack_bytes(struct buffer *out, struct cursor bytes) {
    buffer_pack_number(out, bytes.left);
    buffer_add(out, bytes.at, bytes.left);
}

static struct cursor unpack_bytes(struct cursor *in) {
    return cursor_take(in, cursor_unpack_number(in));
}

static nanos unpack_time(struct cursor *in) {
    uint64_t time = cursor_unpack_number(in);
    in->overrun |= time > TIME_NEVER;
    return (nanos)MIN(time, TIME_NEVER);
}

static struct buffer *begin(struct packer *packer, enum note_kind kind) {
    buffer_truncate(&packer->packed, 0);
    buffer_pack_number(&packer->packed, PACK_FORMAT);
    buffer_pack_number(&packer->packed, 0);
    buffer_pack_number(&packer->packed, kind);
    return &packer->packed;
}

static enum parse_status read_header(struct cursor *in, enum note_kind kind) {
    uint64_t format = cursor_unpack_number(in);
    if (format != PACK_FORMAT)
        return format > PACK_FORMAT ? PARSE_OTHER : PARSE_BAD;
    return cursor_unpack_number(in) == 0 && cursor_unpack_number(in) == kind ? PARSE_OK : PARSE_BAD;
}

static struct cursor finish(struct packer *packer, struct packed_entries entries) {
    struct buffer *plain = &packer->plain;
    buffer_truncate(plain, 0);
    for (size_t i = 0; i < entries.count; i++) {
        buffer_pack_number(plain, entries.items[i].id);
        buffer_pack_number(plain, entries.items[i].revision);
        buffer_pack_number(plain, entries.items[i].role);
        pack_bytes(plain, entries.items[i].bytes);
    }
    packer->compressor = packer->compressor ?: ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(plain->size);
    void *compressed = must_realloc(NULL, room);
    size_t size = packer->compressor
                      ? ZSTD_compressCCtx(packer->compressor, compressed, room, plain->data,
                                          plain->size, COMPRESSION_LEVEL)
                      : 0;
    if (!size || ZSTD_isError(size))
        abort(); /* out of memory */
    buffer_add(&packer->packed, compressed, size);
    free(compressed);
    return cursor_of(packer->packed.data, packer->packed.size);
}

static enum parse_status read_entries(struct packer *packer, struct cursor in, struct arena *arena,
                                      struct packed_entries *out) {
    *out = (struct packed_entries){0};
    unsigned long long size = ZSTD_getFrameContentSize(in.at, in.left);
    if (in.overrun || size > MAX_UNPACKED)
        return PARSE_BAD;
    packer->decompressor = packer->decompressor ?: ZSTD_createDCtx();
    if (!packer->decompressor)
        abort(); /* out of memory */
    void *bytes = arena_alloc(arena, size);
    if (ZSTD_decompressDCtx(packer->decompressor, bytes, size, in.at, in.left) != size)
        return PARSE_BAD;
    struct cursor plain = cursor_of(bytes, size);
    while (plain.left && !plain.overrun) {
        struct packed_entry entry = {.id = cursor_unpack_number(&plain)};
        entry.revision = cursor_unpack_number(&plain);
        entry.role = cursor_unpack_number(&plain) == PACKED_SESSION ? PACKED_SESSION : PACKED_PLAIN;
        entry.bytes = unpack_bytes(&plain);
        ARENA_PUSH(arena, out->items, out->count, entry);
    }
    return plain.overrun ? PARSE_BAD : PARSE_OK;
}

struct cursor pack_encode(struct packer *packer, const struct pack *pack,
                          struct packed_entries facts) {
    struct buffer *out = begin(packer, NOTE_PACK);
    buffer_pack_number(out, pack->last_block_id);
    buffer_pack_number(out, pack->policy_digest);
    buffer_pack_number(out, (uint64_t)pack->folded_until);
    buffer_pack_number(out, (uint64_t)pack->lateness);
    buffer_pack_number(out, (uint64_t)pack->lost_until);
    buffer_pack_number(out, pack->block_count);
    for (size_t i = 0; i < pack->block_count; i++) {
        const struct cold_block *block = &pack->blocks[i];
        buffer_pack_number(out, block->id);
        buffer_pack_number(out, (uint64_t)block->until);
        buffer_pack_number(out, (uint64_t)block->latest);
        buffer_pack_number(out, (uint64_t)block->sessions_from);
        buffer_pack_number(out, block->count);
        pack_bytes(out, block->keys);
    }
    return finish(packer, facts);
}

enum parse_status pack_decode(struct packer *packer, struct cursor bytes, struct arena *arena,
                              struct pack *pack, struct packed_entries *facts) {
    enum parse_status status = read_header(&bytes, NOTE_PACK);
    if (status != PARSE_OK)
        return status;
    *pack = (struct pack){.last_block_id = cursor_unpack_number(&bytes)};
    pack->policy_digest = cursor_unpack_number(&bytes);
    pack->folded_until = unpack_time(&bytes);
    pack->lateness = unpack_time(&bytes);
    pack->lost_until = unpack_time(&bytes);
    for (uint64_t left = cursor_unpack_number(&bytes); left && !bytes.overrun; left--) {
        struct cold_block block = {.id = cursor_unpack_number(&bytes)};
        block.until = unpack_time(&bytes);
        block.latest = unpack_time(&bytes);
        block.sessions_from = unpack_time(&bytes);
        block.count = cursor_unpack_number(&bytes);
        block.keys = unpack_bytes(&bytes);
        ARENA_PUSH(arena, pack->blocks, pack->block_count, block);
    }
    return read_entries(packer, bytes, arena, facts);
}

struct cursor block_encode(struct packer *packer, struct packed_entries entries) {
    begin(packer, NOTE_BLOCK);
    return finish(packer, entries);
}

enum parse_status block_decode(struct packer *packer, struct cursor bytes, struct arena *arena,
                               struct packed_entries *out) {
    enum parse_status status = read_header(&bytes, NOTE_BLOCK);
    return status == PARSE_OK ? read_entries(packer, bytes, arena, out) : status;
}
