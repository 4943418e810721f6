/* The store in Redis, which any number of processes share. Another process's write shows by the
 * second call of an operation, or within 100 ms. `due` needs a prefix of at least one byte, and its
 * `now` is the time by which old data is trimmed. Sightings are kept to the microsecond. A commit
 * that only sets `next_due` may wait for the others of its listing, and reports no conflict. */
#pragma once
#include "sensor/config/config.h"
#include "sensor/store/store.h"

/* Fails only on bad settings; it connects when first used, and again after each failure. Copies
 * what it needs of the config. */
struct store *redis_store_new(const struct config *config, struct error *error);
/* Connects now and checks the credentials and the layout version. STORE_CONFLICT means that the
 * server refused us, so trying again will not help. */
enum store_status redis_store_check(struct store *base, struct error *error);
uint64_t redis_store_commands(const struct store *base); /* sent so far */

typedef void store_entry_fn(void *context, const struct store_entry *entry);
/* Every entry of every partition, archived ones too. Writes nothing. */
enum store_status redis_store_export(struct store *base, store_entry_fn *each, void *context);

/* Like `documents`, for the ids that start with the given hex digits. */
enum store_status redis_store_find(struct store *base, const char *type, const char *id_start,
                                   record_fn *each, void *context);

/* A commit keeps a document of this type for each message about a session, so that an analyst can
 * start from an alert's id. It holds `id` and `session`. */
#define POINTER_DOCUMENT "pointer"
json_t *pointer_to_session(const json_t *message); /* NULL where there is nothing to point to */

/* What a triage command changes. */
struct store_decision {
    const char *approval_id; /* NULL leaves the approvals alone */
    const json_t *approval;  /* NULL removes it */
    const struct store_document *documents;
    size_t document_count;
    const json_t *messages;
    struct text_list wake; /* partitions to make due, where they exist */
};

/* Makes the change in one step, and adds a ticket for each message to the array `tickets`. */
enum store_status redis_store_decide(struct store *base, const struct store_decision *decision,
                                     json_t *tickets);
/* The message, or NULL once it has left the outbox. */
enum store_status redis_store_peek(struct store *base, const char *ticket, json_t **out);
/* Removes a message that the caller has delivered itself. */
enum store_status redis_store_withdraw(struct store *base, const char *ticket);
