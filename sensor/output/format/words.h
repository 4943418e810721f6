/* Parts of native records in plain words, for every output that people read. Whatever is appended
 * is printable and stays on one line, whatever the record holds. Any thread. */
#pragma once
#include "sensor/output/view.h"
#include "sensor/policy/rules/rules.h"

enum { WORDS_SIZE = 32 };

/* Like buffer_printf(), but a line break or an escape byte becomes \xNN. */
void words_add(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same, and ends the line. */
void words_line(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* The texts, between commas. */
void words_list(struct buffer *out, struct text_list texts);

const char *words_time(nanos time, char out[WORDS_SIZE]);         /* 2026-10-05 09:00:12, in UTC */
const char *words_duration(nanos duration, char out[WORDS_SIZE]); /* 2 h 5 min */
const char *words_bytes(int64_t bytes, char out[WORDS_SIZE]);     /* 1.4 MB */
const char *words_count(int64_t count, char out[WORDS_SIZE]);     /* 12,345 */
const char *words_plural(int64_t count);                          /* "s" or "" */

/* What a blind spot or a signal means, as a sentence. An unknown name gives "". */
const char *words_blind_spot(const char *name);
const char *words_signal(const struct rules *rules, const char *name);
/* Both lists as one object from name to sentence. A new reference. */
json_t *words_glossary(const struct rules *rules);

/* "claude-code on dev-01 (ana)", for a record about a session. */
void words_title(struct buffer *out, const struct record_view *session);
/* "09:00:12  llm  SUMMARY  [span.pcap:6]". The date is left out where it is that of `day`; pass 0
 * to have it always. */
void words_evidence(struct buffer *out, const struct evidence_view *item, nanos day);
/* How an evidence item's address was tied to its host. False where the item does not say. */
bool words_attribution(struct buffer *out, const struct evidence_view *item);
/* "SEC-12 (agent claude-code, host dev-*, until 2027-01-01 00:00:00)" */
void words_approval(struct buffer *out, const struct approval_view *approval);
