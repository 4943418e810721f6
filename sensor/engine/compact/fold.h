/* In a series, the first and last five facts stay. Each of the others is folded into the one before
 * it, its carrier, which then stands for its count and bytes. A finished session leaves whole. Each
 * fold writes a cold block with all that it removed or changed, and takes no account of later
 * facts, so undoing the blocks from the newest back gives a valid earlier state. */
#pragma once
#include "sensor/engine/compact/held.h"

/* Folds what happened before `until`. */
void fold_until(struct compaction *compaction, nanos until);
/* Whether the session ended before `until`, and its final record has gone out. */
bool session_is_finished(const struct compaction *compaction, const struct session *session,
                         nanos until);
