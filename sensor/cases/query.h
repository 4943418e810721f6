/* Choosing sessions and cases, in the same words on the command line and in the console's API. */
#pragma once
#include "sensor/cases/casebook.h"

enum query_filter {
    BY_HOST,
    BY_USER,
    BY_AGENT,
    BY_PROVIDER,
    BY_MCP,
    BY_SIGNAL,
    BY_STAGE,
    BY_VERDICT,
    BY_ROUTE,
    BY_APPROVAL,
    BY_STATE,
    BY_CASE,
    BY_ASSIGNEE,
    BY_SEVERITY,
    BY_MIN_SEVERITY,
    BY_SINCE,
    BY_UNTIL,
    BY_SEARCH,
    FILTERS
};

struct filter_name {
    const char *name, *value, *help;
    const char *choices; /* each between spaces; NULL for any text */
};

extern const struct filter_name filter_names[FILTERS];

/* Whether the word is in a list such as " open ended ", which starts and ends with a space. */
bool is_choice(const char *choices, const char *word);

/* A zeroed struct takes every session that is not superseded. */
struct query {
    const char *wanted[FILTERS];
    bool pending, isolated;
    bool exact; /* * and ? in a name stand for themselves */
    /* Set by query_prepare(): */
    enum severity min_severity;
    nanos since, until;
    struct text_list words;
};

/* `dashes` goes before a filter's name in an error. */
MUST_USE bool query_prepare(struct query *query, const char *dashes, struct arena *arena,
                            struct error *error);
bool query_is_empty(const struct query *query);
bool query_name_fits(const struct query *query, const char *wanted, const char *name);
bool query_host_fits(const struct query *query, const struct subject *who);

struct session_list {
    struct case_session **items;
    size_t count;
};

/* The most urgent first. `file` limits it to one case, and may be NULL. */
struct session_list query_sessions(struct casebook *book, const struct query *query,
                                   const struct case_file *file, struct arena *arena);

/* A case, as far as its sessions pass a query. */
struct case_summary {
    const struct case_file *file;
    struct case_session *lead; /* the most urgent; NULL where none passes */
    size_t sessions;           /* in the case, whether they pass or not */
    size_t pending;
    bool to_isolate; /* that is the route of one that is pending */
    enum case_status status;
    signal_set signals; /* of those that are pending, if any is */
    bool risky;         /* a risk is among them */
    nanos start, last_seen;
};

struct case_list {
    struct case_summary *items;
    size_t count;
};

struct case_summary query_case(struct casebook *book, const struct query *query,
                               const struct case_file *file);
struct case_list query_cases(struct casebook *book, const struct query *query, struct arena *arena);
json_t *case_to_json(struct casebook *book, const struct case_summary *summary);
/* "claude-code on dev-01 (ana)" */
const char *case_title(const struct case_session *session, struct arena *arena);
