/* The compressed forms of a partition's entries. Its pack is one entry that holds the facts which
 * the engine has already looked at, and lists its cold blocks. A cold block holds entries that are
 * no longer needed unless a late fact changes their meaning. */
#pragma once
#include <zstd.h>

#include "parsers/base/arena.h"
#include "parsers/base/buffer.h"

/* Stored. */
enum packed_role {
    PACKED_PLAIN,
    PACKED_SESSION, /* part of a finished session, which must return to be sealed */
};

struct packed_entry {
    uint64_t id, revision;
    enum packed_role role;
    struct cursor bytes;
};

struct packed_entries {
    struct packed_entry *items;
    size_t count;
};

struct cold_block {
    uint64_t id;
    nanos until;         /* its facts happened before this */
    nanos latest;        /* it expires when this is final */
    nanos sessions_from; /* the start of its earliest finished session; 0 if it has none */
    uint64_t count;      /* of its plain entries */
    struct cursor keys;  /* four bytes each; a late fact with one of them may need this block */
};

struct pack {
    struct cold_block *blocks; /* oldest first */
    size_t block_count;
    uint64_t last_block_id;
    uint64_t policy_digest; /* under which its finished sessions were judged */
    nanos folded_until;     /* earlier facts have had their chance to be folded */
    nanos lateness;         /* of recent facts; as much is kept unfolded */
    nanos lost_until;       /* cold facts before this were dropped while they could still matter */
};

/* Reused from one partition to the next. A zeroed struct is ready. */
struct packer {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    struct buffer plain, packed;
};
void packer_free(struct packer *packer);

/* What is encoded lasts until the packer's next use. What is decoded lives in the arena or points
 * into `bytes`. PARSE_OTHER means a newer format. */
struct cursor pack_encode(struct packer *packer, const struct pack *pack,
                          struct packed_entries facts);
MUST_USE enum parse_status pack_decode(struct packer *packer, struct cursor bytes,
                                       struct arena *arena, struct pack *pack,
                                       struct packed_entries *facts);
struct cursor block_encode(struct packer *packer, struct packed_entries entries);
MUST_USE enum parse_status block_decode(struct packer *packer, struct cursor bytes,
                                        struct arena *arena, struct packed_entries *out);
