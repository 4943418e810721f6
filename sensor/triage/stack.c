#include "sensor/triage/stack.h"

#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/base/hash.h"

static uint64_t key_of(const char *kind, const char *name, const char *host_id, const char *user) {
    return hash_text(hash_text(hash_text(hash_text(hash_secret()[0], kind), name), host_id), user);
}

static struct stack_row *add_to(struct stack *stack, struct stack_row use) {
    bool added;
    uint64_t key = key_of(use.kind, use.name, use.host_id, use.user);
    struct stack_row *row = table_get(&stack->by_key, &key, sizeof key, sizeof *row, &added);
    if (added) {
        struct arena *arena = &stack->arena;
        *row = (struct stack_row){.kind = arena_strdup(arena, use.kind),
                                  .name = arena_strdup(arena, use.name),
                                  .host = arena_strdup(arena, use.host),
                                  .host_id = arena_strdup(arena, use.host_id),
                                  .user = arena_strdup(arena, use.user),
                                  .total = use.total ?: row};
        ARENA_PUSH(arena, stack->rows, stack->count, row);
    }
    row->count += use.count;
    row->approved += use.approved;
    row->first = row->first && use.first ? MIN(row->first, use.first) : MAX(row->first, use.first);
    row->last = MAX(row->last, use.last);
    return row;
}

static bool is_new_member(struct stack *stack, uint64_t key) {
    bool added;
    table_get(&stack->members, &key, sizeof key, 0, &added);
    return added;
}

static void count_use(struct stack *stack, struct stack_row use) {
    if (!use.kind || !use.name || !use.host_id)
        return;
    struct stack_row anywhere = use;
    anywhere.host = anywhere.host_id = anywhere.user = NULL;
    struct stack_row *total = add_to(stack, anywhere);
    total->hosts += is_new_member(stack, key_of(use.kind, use.name, use.host_id, NULL));
    total->users += use.user && is_new_member(stack, key_of(use.kind, use.name, NULL, use.user));
    use.total = total;
    add_to(stack, use);
}

static bool count_session(void *stack, json_t *session) {
    if (case_is_superseded(session))
        return true;
    struct stack_row use = {.kind = "agent",
                            .name = record_text(session, "agent"),
                            .host = record_text(session, "host"),
                            .host_id = record_text(session, "host_id"),
                            .user = record_text(session, "user"),
                            .count = 1,
                            .approved = json_is_object(json_object_get(session, "approval")),
                            .first = record_time(session, "start"),
                            .last = record_time(session, "last_seen")};
    count_use(stack, use);
    use.kind = "provider";
    const json_t *providers = json_object_get(session, "providers");
    for (size_t i = 0; i < json_array_size(providers); i++) {
        use.name = json_string_value(json_array_get(providers, i));
        count_use(stack, use);
    }
    return true;
}

static bool count_inventory(void *stack, json_t *inventory) {
    const json_t *items = json_object_get(inventory, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        count_use(stack, (struct stack_row){.kind = record_text(item, "kind"),
                                            .name = record_text(item, "name"),
                                            .host = record_text(inventory, "host"),
                                            .host_id = record_text(inventory, "host_id"),
                                            .user = record_text(item, "user"),
                                            .count = (uint64_t)MAX(record_number(item, "count"), 1),
                                            .first = record_time(item, "first_seen"),
                                            .last = record_time(item, "last_seen")});
    }
    return true;
}

static int by_rarity(const void *left, const void *right) {
    const struct stack_row *a = *(struct stack_row *const *)left,
                           *b = *(struct stack_row *const *)right;
    int order = ORDER(a->total->hosts, b->total->hosts);
    order = order ?: text_order(a->kind, b->kind);
    order = order ?: text_order(a->name, b->name);
    order = order ?: text_order(a->host, b->host);
    order = order ?: text_order(a->host_id, b->host_id);
    return order ?: text_order(a->user, b->user);
}

bool stack_count(struct stack *stack, struct casebook *book, struct error *error) {
    if (!casebook_sessions(book, count_session, stack, error) ||
        !casebook_inventories(book, count_inventory, stack, error))
        return false;
    if (stack->count)
        qsort(stack->rows, stack->count, sizeof(struct stack_row *), by_rarity);
    return true;
}

void stack_free(struct stack *stack) {
    table_free(&stack->by_key);
    table_free(&stack->members);
    arena_free(&stack->arena);
}
