/* A host's list of what it remembers, and the memory that this takes. */
#pragma once
#include "sensor/endpoint/processes/types.h"

void *item_new(struct tracker *tracker, struct source *source, enum item_kind kind, size_t size,
               struct citation cited);
struct act *act_new(struct tracker *tracker, struct source *source, enum item_kind kind,
                    const struct event *event, struct process *process, const char *text);
void item_resize(struct tracker *tracker, struct item *item, size_t size);
void item_touch(struct tracker *tracker, struct item *item, nanos time);
/* Replaces a text that the item owns with a copy of `text`, which may be NULL. */
void item_set_text(struct tracker *tracker, struct item *item, char **owned, const char *text);
void process_enlist(struct process_list *list, struct process *process); /* in one list at most */
void process_delist(struct process *process);
/* Points `*holder` at `process`, which may be NULL, and keeps that from being forgotten. */
void process_hold(struct process **holder, struct process *process);
