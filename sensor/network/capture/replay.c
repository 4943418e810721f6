/* The threads of a replay are equals, and the caller's is one of them. Each takes whatever work is
 * ready: its own shard's part of a round, reading the next round, or another shard's part. */
#include "sensor/network/capture/replay.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/network/capture/round.h"
#include "sensor/network/flows/hash_set.h"

enum { ROUNDS_AHEAD = 32, BACKLOG = 4, PROGRESS_STEP = 4 << 20 };

struct shard {
    struct replay *replay;
    struct flows *flows;
    struct round_share *share; /* where its observations go */
    uint64_t rounds_done;
    bool busy, has_thread;
    pthread_t thread;
};

struct replay {
    struct merge *merge;
    struct intake intake;
    struct shard *shards;
    size_t shard_count;
    struct round *rounds[ROUNDS_AHEAD];
    size_t round_count;

    pthread_mutex_t lock; /* for these, and for each shard's `rounds_done` and `busy` */
    pthread_cond_t changed;
    uint64_t rounds_read, rounds_used;
    bool reading, all_read, closing;

    struct round *current; /* the caller's own, like the rest */
    struct round_output output;
    struct hash_key key;
    struct hash_set present; /* so that a client is reported once, not once for each shard */
    nanos present_hour;
    void (*progress)(void *context, uint64_t bytes);
    void *progress_context;
    uint64_t progress_shown;
};

static void keep(void *shard, const struct observation *observation) {
    round_keep(((struct shard *)shard)->share, observation);
}

/* Like the next two, it is called with the lock held, and is true if it did some work. */
static bool try_shard(struct replay *replay, size_t index) {
    struct shard *shard = &replay->shards[index];
    if (shard->busy || shard->rounds_done == replay->rounds_read)
        return false;
    struct round *round = replay->rounds[shard->rounds_done % replay->round_count];
    shard->busy = true;
    pthread_mutex_unlock(&replay->lock);
    shard->share = &round->shares[index];
    flows_take(shard->flows, shard->share->arrivals, shard->share->arrival_count);
    flows_advance(shard->flows, round->clock);
    if (round->last)
        flows_finish(shard->flows);
    pthread_mutex_lock(&replay->lock);
    shard->busy = false;
    shard->rounds_done++;
    return true;
}

static bool try_reading(struct replay *replay) {
    if (replay->reading || replay->all_read ||
        replay->rounds_read - replay->rounds_used == replay->round_count)
        return false;
    struct round *round = replay->rounds[replay->rounds_read % replay->round_count];
    replay->reading = true;
    pthread_mutex_unlock(&replay->lock);
    round_read(round, replay->merge, &replay->intake);
    pthread_mutex_lock(&replay->lock);
    replay->reading = false;
    replay->all_read = round->last;
    replay->rounds_read++;
    return true;
}

/* Reading comes first while little waits, so that no thread sleeps while another reads. */
static bool try_work(struct replay *replay, size_t own) {
    bool runs_low = replay->rounds_read - replay->shards[own].rounds_done < BACKLOG;
    bool worked =
        (runs_low && try_reading(replay)) || try_shard(replay, own) || try_reading(replay);
    for (size_t i = 1; !worked && i < replay->shard_count; i++)
        worked = try_shard(replay, (own + i) % replay->shard_count);
    return worked;
}

static void work_or_wait(struct replay *replay, size_t own) {
    if (try_work(replay, own))
        pthread_cond_broadcast(&replay->changed);
    else
        pthread_cond_wait(&replay->changed, &replay->lock);
}

static void *run_thread(void *context) {
    struct shard *shard = context;
    struct replay *replay = shard->replay;
    pthread_mutex_lock(&replay->lock);
    while (!replay->closing)
        work_or_wait(replay, (size_t)(shard - replay->shards));
    pthread_mutex_unlock(&replay->lock);
    return NULL;
}

/* Half of the memory is left for observations, since all of a table's flows may end at once. */
static bool allocate(struct replay *replay, const struct interest *interest, size_t memory) {
    intake_init(&replay->intake, memory / 32);
    replay->key = hash_key_secret();
    for (size_t i = 0; i < replay->round_count; i++)
        if (!(replay->rounds[i] = round_new(replay->shard_count)))
            return false;
    for (size_t i = 0; i < replay->shard_count; i++) {
        struct shard *shard = &replay->shards[i];
        shard->replay = replay;
        shard->flows = flows_new(interest, memory / 2 / replay->shard_count, keep, shard);
        if (!shard->flows)
            return false;
    }
    return hash_set_init(&replay->present, memory / 16);
}

struct replay *replay_open(const struct input_files *files, const struct interest *interest,
                           unsigned threads, size_t memory, struct error *error) {
#ifdef M_TRIM_THRESHOLD
    /* Observations come in a burst each second. Their memory should not go back in between. */
    mallopt(M_TRIM_THRESHOLD, (int)MIN(memory / 16, INT32_MAX));
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
    struct replay *replay = must_alloc(sizeof *replay);
    pthread_mutex_init(&replay->lock, NULL);
    pthread_cond_init(&replay->changed, NULL);
    replay->merge = merge_new(files);
    replay->shard_count = MAX(threads, 1);
    replay->round_count = threads > 1 ? ROUNDS_AHEAD : 1;
    replay->shards = must_alloc(replay->shard_count * sizeof *replay->shards);
    if (!allocate(replay, interest, memory)) {
        error_set(error, "cannot allocate the flow tables; lower limits.memory");
        replay_close(replay);
        return NULL;
    }
    /* A thread that cannot start leaves its shard to the others. */
    for (size_t i = 1; i < replay->shard_count; i++) {
        struct shard *shard = &replay->shards[i];
        shard->has_thread = pthread_create(&shard->thread, NULL, run_thread, shard) == 0;
    }
    return replay;
}

static bool next_round_is_done(const struct replay *replay) {
    for (size_t i = 0; i < replay->shard_count; i++)
        if (replay->shards[i].rounds_done == replay->rounds_used)
            return false;
    return true;
}

static void take_next_round(struct replay *replay) {
    if (replay->current)
        round_release(replay->current);
    pthread_mutex_lock(&replay->lock);
    replay->rounds_used += replay->current != NULL;
    pthread_cond_broadcast(&replay->changed);
    while (!next_round_is_done(replay))
        work_or_wait(replay, 0);
    struct round *round = replay->rounds[replay->rounds_used % replay->round_count];
    pthread_mutex_unlock(&replay->lock);

    replay->current = round;
    round_sort(round, &replay->output);
    if (replay->progress &&
        (round->last || round->position - replay->progress_shown >= PROGRESS_STEP)) {
        replay->progress_shown = round->position;
        replay->progress(replay->progress_context, round->position);
    }
}

static bool is_repeat(struct replay *replay, const struct observation *observation) {
    if (observation->kind != OBSERVED_PRESENCE || replay->shard_count == 1)
        return false;
    if (observation->seen_at / HOUR != replay->present_hour)
        hash_set_clear(&replay->present);
    replay->present_hour = observation->seen_at / HOUR;
    return !hash_set_add(&replay->present, keyed_address(&replay->key, &observation->client.ip));
}

const struct observation *replay_next(struct replay *replay) {
    for (;;) {
        const struct observation *observation = round_output_next(&replay->output);
        if (observation && !is_repeat(replay, observation))
            return observation;
        if (observation)
            continue;
        if (replay->current && replay->current->last)
            return NULL;
        take_next_round(replay);
    }
}

void replay_on_progress(struct replay *replay, void (*progress)(void *context, uint64_t bytes),
                        void *context) {
    replay->progress = progress;
    replay->progress_context = context;
}

struct flow_stats replay_stats(const struct replay *replay) {
    struct flows **each = must_alloc(replay->shard_count * sizeof(struct flows *));
    for (size_t i = 0; i < replay->shard_count; i++)
        each[i] = replay->shards[i].flows;
    struct flow_stats stats = flows_stats(each, replay->shard_count);
    struct flow_stats of_intake = intake_stats(&replay->intake);
    flow_stats_add(&stats, &of_intake);
    stats.absurd_times += merge_absurd_times(replay->merge);
    free(each);
    return stats;
}

void replay_describe_inputs(const struct replay *replay, json_t *inputs) {
    merge_describe(replay->merge, inputs);
}

bool replay_incomplete(const struct replay *replay) {
    return merge_incomplete(replay->merge);
}

void replay_close(struct replay *replay) {
    if (!replay)
        return;
    pthread_mutex_lock(&replay->lock);
    replay->closing = true;
    pthread_cond_broadcast(&replay->changed);
    pthread_mutex_unlock(&replay->lock);
    for (size_t i = 0; i < replay->shard_count; i++)
        if (replay->shards[i].has_thread)
            pthread_join(replay->shards[i].thread, NULL);
    for (size_t i = 0; i < replay->shard_count; i++)
        flows_free(replay->shards[i].flows);
    for (size_t i = 0; i < replay->round_count; i++)
        round_free(replay->rounds[i]);
    hash_set_free(&replay->present);
    intake_free(&replay->intake);
    merge_free(replay->merge);
    pthread_cond_destroy(&replay->changed);
    pthread_mutex_destroy(&replay->lock);
    free(replay->output.notes);
    free(replay->shards);
    free(replay);
}
