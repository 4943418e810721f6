#include "sensor/store/redis/journal.h"

#include <stdlib.h>

#include "parsers/base/memory.h"

static size_t cost(const struct journal_entry *entry) {
    return sizeof *entry + entry->body.words.capacity;
}

static void forget_oldest(struct journal *journal) {
    struct journal_entry *entry = journal->oldest;
    journal->oldest = entry->newer;
    if (!journal->oldest)
        journal->newest = NULL;
    journal->bytes -= cost(entry);
    journal->forgotten = entry->sequence;
    redis_command_free(&entry->body);
    free(entry);
}

void journal_add(struct journal *journal, uint64_t sequence, nanos time,
                 struct redis_command *body) {
    struct journal_entry *entry = must_alloc(sizeof *entry);
    *entry = (struct journal_entry){.sequence = sequence, .time = time, .body = *body};
    *body = (struct redis_command){0};
    struct buffer *words = &entry->body.words; /* give back its room to grow */
    words->capacity = words->size + 1;
    words->data = must_realloc(words->data, words->capacity);

    *(journal->newest ? &journal->newest->newer : &journal->oldest) = entry;
    journal->newest = entry;
    journal->bytes += cost(entry);
    while (journal->oldest && journal->bytes > journal->cap)
        forget_oldest(journal);
}

void journal_forget_before(struct journal *journal, nanos time) {
    while (journal->oldest && journal->oldest->time < time)
        forget_oldest(journal);
}
