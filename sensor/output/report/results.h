/* A hunt's records, kept in a private temporary file once they outgrow memory. */
#pragma once
#include "sensor/base/error.h"
#include "sensor/base/record.h"

enum result_kind { RESULT_ALERT, RESULT_SESSION, RESULT_INVENTORY, RESULT_KINDS };

struct results;

struct results *results_new(const char *temp_dir);
void results_free(struct results *results); /* accepts NULL */
MUST_USE bool results_add(struct results *results, const json_t *record, struct error *error);
/* Counts a session that is out of scope towards prevalence, and shows nothing of it. */
void results_add_hidden(struct results *results, const json_t *record);
/* Ends the adding. Drops sessions last seen before `from` or started after `to`, with their
 * alerts; works out prevalence; and sorts. */
void results_finish(struct results *results, nanos from, nanos to);
size_t results_hidden_hosts(const struct results *results);
size_t results_count(const struct results *results, enum result_kind kind);
/* Alerts by time, sessions by severity and then start, inventory by host. A new reference, of
 * which only the top level may be changed. */
json_t *results_get(const struct results *results, enum result_kind kind, size_t index);
