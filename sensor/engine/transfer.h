/* Reads what one store holds, with its packs and cold blocks, for use in another. Both functions
 * reset the evaluation's arena. */
#pragma once
#include "sensor/engine/correlate/partition.h"

/* Gives every fact, archived ones too, with folding undone as far as it still can be. A fact may
 * come twice, and then the second is the one to keep. */
typedef void transfer_fn(void *context, const char *partition, const struct fact *fact);
enum store_status transfer_facts(struct store *from, const struct evaluation *evaluation,
                                 transfer_fn *each, void *context);

/* Copies every partition as it is, and makes it due. */
enum store_status transfer_partitions(struct store *from, struct store *to,
                                      const struct evaluation *evaluation);
