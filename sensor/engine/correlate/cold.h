/* Moves a partition's entries into cold blocks, and back. Whatever brings entries back must come
 * before partition_sort(). */
#pragma once
#include "sensor/engine/correlate/partition.h"

/* How a late fact finds the cold facts that it belongs with, however much older they are. */
uint64_t key_of_connection(const struct fact_net *net);
uint64_t key_of_root(const struct root *root);
uint64_t key_of_container(const struct fact_container *container);

/* A block that is being filled. A zeroed struct is empty. */
struct cold_writer {
    struct cold_block block;
    struct packed_entries entries;
    uint8_t *keys;
};

/* Copies the entry as it is now, if there is one. The caller removes or changes it afterwards. */
void cold_add(struct partition *partition, struct cold_writer *writer, uint64_t id,
              enum packed_role role);
void cold_add_key(struct partition *partition, struct cold_writer *writer, uint64_t key);
/* Writes the block, unless it is empty or already final. Returns its `latest`. */
nanos cold_write(struct partition *partition, struct cold_writer *writer, nanos until);

/* Keys to look for, each with the time before which it cannot matter. A zeroed struct is empty. */
struct cold_search {
    struct cold_key *keys;
    size_t count;
};
void cold_seek(struct partition *partition, struct cold_search *search, uint64_t key, nanos from);
/* Finds each key in the newest block that has it, and gives the index of the oldest of those. Both
 * give the number of blocks where there is none. */
size_t cold_find(const struct partition *partition, struct cold_search *search);
size_t cold_first_after(const struct partition *partition, nanos time);

/* Brings back the entries of the block at `first` and of all later ones. */
enum store_status cold_restore(struct partition *partition, size_t first);
/* Drops the blocks that are final, and the oldest if there are too many, but brings back their
 * finished sessions. With `all`, it does so for every block. */
enum store_status cold_expire(struct partition *partition, bool all);
