/* What `agenttap doctor` has to say. */
#pragma once
#include "sensor/policy/config/config.h"

/* From best to worst. */
enum diagnosis_status { DIAGNOSIS_OK, DIAGNOSIS_NOTE, DIAGNOSIS_WARNING, DIAGNOSIS_PROBLEM };

struct diagnosis {
    const char *check;
    enum diagnosis_status status;
    const char *subject; /* the address, host, feed or sink; or NULL */
    const char *summary;
    const char *fix; /* or NULL */
};

/* A zeroed struct is empty. It owns the texts made in its arena. */
struct diagnoses {
    struct diagnosis *items;
    size_t count;
    struct arena arena;
};

/* The format gives the summary. Copies `subject`. */
void diagnose(struct diagnoses *all, struct diagnosis diagnosis, const char *format, ...)
    PRINTF_LIKE(3, 4);
enum diagnosis_status diagnoses_worst(const struct diagnoses *all);
/* Appends whole lines of text or JSON, the worst first. */
void diagnoses_write(const struct diagnoses *all, enum format format, struct buffer *out);
/* "40 s", "12 min", "2.0 h" or "3.5 days", without a sign. */
const char *duration_words(nanos duration, struct arena *arena);

/* Names for a sentence: the first few, and how many more. A zeroed struct is empty. */
enum { MAX_LISTED = 10 };

struct names {
    const char *text;
    size_t count;
};

void names_add(struct names *list, const char *item, struct arena *arena);
const char *names_words(const struct names *list, struct arena *arena);
