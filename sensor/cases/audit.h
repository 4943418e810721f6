/* An analyst's decisions are stored as audit records, which go on to the sinks. */
#pragma once
#include "sensor/cases/casebook.h"

struct actor {
    const char *name;
    const char *client; /* the address that signed in to the console; NULL for a command */
};

/* The audit records of one act. A zeroed struct is empty. */
struct receipt {
    json_t *audits, *tickets; /* arrays, or NULL */
    size_t stored;            /* how many of `audits` */
};

/* Whether a name or a note says nothing. Accepts NULL. */
static inline bool is_blank(const char *text) {
    return !text || !text[strspn(text, " \t\r\n")];
}

/* The account that runs this process, or the one that ran sudo. */
const char *audit_account(void);
/* Adds a record to the receipt, and returns it for the caller to add to. */
json_t *audit_add(struct receipt *receipt, const char *action, struct actor actor,
                  enum severity severity, const char *summary, ...) PRINTF_LIKE(5, 6);
/* Says what it is about. Without a session, that is the whole case. */
void audit_set_target(json_t *audit, struct case_target target);
json_t *audit_details(const json_t *audit);

/* Stores the records that are not yet stored. The last of them go in one step with the change. */
MUST_USE bool audit_store(struct casebook *book, struct store_decision change,
                          struct receipt *receipt, struct error *error);
/* Sends to the config's sinks what no running sensor takes. What fails waits in the store. */
void audit_deliver(struct casebook *book, const struct receipt *receipt);
void receipt_free(struct receipt *receipt);
