/* Turns records into the casebook's entries. For the files of this folder. */
#pragma once
#include "sensor/base/hash.h"
#include "sensor/cases/casebook.h"
#include "sensor/endpoint/roster/blind.h"

/* Use that no stored session stands for: an item of an inventory, or a row of a day's totals. */
struct use {
    struct subject *who;
    const char *kind, *name;  /* NULL for a row of sessions */
    nanos day;                /* 0 where the use is not known by day */
    nanos first, last;        /* 0 where only the day is known */
    int64_t count, continued; /* `continued` sessions began on an earlier day */
    bool approved;
    struct daily_view *traffic;
    size_t traffic_count;
    char (*sessions)[ID_SIZE]; /* `count` of them */
};

struct usage_source {
    struct use *uses;
    size_t count;
};

struct saved_pointer { /* by the id of an alert or a correction */
    const char *session;
};

/* Replaces the entry of that type and id. A NULL record removes it. Other types are ignored. */
void index_put(struct casebook *book, const char *type, const char *id, const json_t *record);
void index_free(struct casebook *book);

/* Equal texts, lists and subjects give one pointer, which lasts as long as the casebook. */
const char *index_text(struct casebook *book, const char *text); /* accepts NULL */
struct subject *index_subject(struct casebook *book, const struct record_view *view);
size_t index_shared_count(const struct casebook *book);

/* trail.c */
void index_decision(struct casebook *book, const char *id, const json_t *audit);
/* index_usage.c */
void index_usage(struct casebook *book, const char *id, const json_t *record);
/* saved.c */
MUST_USE bool saved_read(struct casebook *book, struct text_list paths, struct error *error);
json_t *saved_document(const struct casebook *book, const char *type, const char *id); /* or NULL */
