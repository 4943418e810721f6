#include "sensor/network/capture/kernel_filter.h"

#include <errno.h>
#include <linux/if_link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/network/capture/bpf/shared.h"
#include "sensor/network/flows/bypass_entry.h"

/* For each thread. In a larger table, cache misses would cost more than the collisions saved. */
enum { FEWEST_ENTRIES = 64, MOST_ENTRIES = 1 << 17 };

#define CLOCK_TOLERANCE (MILLISECOND / 10)

struct kernel_filter {
    struct bpf_object *object;
    int program, table, link; /* descriptors; the object owns the first two */
    struct filter_shared *shared;
    struct bypass_entry *entries; /* NULL where another filter has them */
    size_t threads, entry_count;  /* for each thread */
};

#ifdef HAVE_LIBBPF
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

extern const unsigned char filter_object[];
extern const size_t filter_object_size;

static void *map_memory(int map, size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool explain_refusal(struct error *error) {
    if (errno == EPERM || errno == EACCES)
        return error_set(error, "it needs root, or CAP_BPF and CAP_PERFMON");
    return error_set(error, "the kernel refused it (%s); it needs Linux 5.5, or 5.18 for xdp",
                     strerror(errno));
}

static bool load(struct kernel_filter *filter, const struct kernel_filter_setup *setup,
                 struct error *error) {
    libbpf_set_print(NULL);
    struct bpf_object *object = filter->object =
        bpf_object__open_mem(filter_object, filter_object_size, NULL);
    if (!object)
        return explain_refusal(error);
    struct bpf_program *sockets = bpf_object__find_program_by_name(object, "choose_socket");
    struct bpf_program *driver = bpf_object__find_program_by_name(object, "drop_in_driver");
    struct bpf_map *entries = bpf_object__find_map_by_name(object, "entries");
    size_t count = filter->threads * filter->entry_count;
    bpf_program__set_autoload(setup->xdp ? sockets : driver, false);
    if ((setup->first ? bpf_map__reuse_fd(entries, setup->first->table)
                      : bpf_map__set_max_entries(entries, (uint32_t)count)) != 0 ||
        bpf_object__load(object) != 0)
        return explain_refusal(error);
    filter->program = bpf_program__fd(setup->xdp ? driver : sockets);
    filter->table = bpf_map__fd(entries);
    filter->shared =
        map_memory(bpf_object__find_map_fd_by_name(object, "shared"), sizeof *filter->shared);
    if (!setup->first)
        filter->entries = map_memory(filter->table, count * sizeof *filter->entries);
    if (!filter->shared || !(setup->first || filter->entries))
        return explain_refusal(error);
    filter->shared->threads = (uint32_t)filter->threads;
    filter->shared->entry_mask = (uint32_t)filter->entry_count - 1;
    kernel_filter_set_clock(filter, clock_wall());
    return true;
}

static void unload(struct kernel_filter *filter) {
    bpf_object__close(filter->object);
}

bool kernel_filter_attach_xdp(struct kernel_filter *filter, unsigned interface,
                              struct error *error) {
    LIBBPF_OPTS(bpf_link_create_opts, options, .flags = XDP_FLAGS_DRV_MODE);
    filter->link = bpf_link_create(filter->program, (int)interface, BPF_XDP, &options);
    if (filter->link >= 0)
        return true;
    if (errno == EBUSY || errno == EEXIST)
        return error_set(error, "it has an XDP program already; 'ip link' shows it");
    return error_set(error, "its driver does not take the XDP program (%s)", strerror(errno));
}
#else
static bool load(struct kernel_filter *filter, const struct kernel_filter_setup *setup,
                 struct error *error) {
    (void)filter;
    (void)setup;
    return error_set(error, "this agenttap was built without clang or libbpf 1.0");
}

static void unload(struct kernel_filter *filter) {
    (void)filter;
}

bool kernel_filter_attach_xdp(struct kernel_filter *filter, unsigned interface,
                              struct error *error) {
    (void)interface;
    return load(filter, NULL, error);
}
#endif

struct kernel_filter *kernel_filter_load(const struct kernel_filter_setup *setup,
                                         struct error *error) {
    struct kernel_filter *filter = must_alloc(sizeof *filter);
    *filter = (struct kernel_filter){
        .link = -1, .threads = setup->threads, .entry_count = FEWEST_ENTRIES};
    size_t room = MIN(setup->memory / setup->threads / sizeof *filter->entries, MOST_ENTRIES);
    while (2 * filter->entry_count <= room)
        filter->entry_count *= 2;
    if (!load(filter, setup, error)) {
        kernel_filter_free(filter);
        return NULL;
    }
    return filter;
}

void kernel_filter_free(struct kernel_filter *filter) {
    if (!filter)
        return;
    if (filter->link >= 0)
        close(filter->link);
    if (filter->shared)
        munmap(filter->shared, sizeof *filter->shared);
    if (filter->entries)
        munmap(filter->entries, filter->threads * filter->entry_count * sizeof *filter->entries);
    unload(filter);
    free(filter);
}

bool kernel_filter_attach_socket(struct kernel_filter *filter, int socket, struct error *error) {
    filter->shared->on_socket = true;
    return setsockopt(socket, SOL_SOCKET, SO_ATTACH_BPF, &filter->program,
                      sizeof filter->program) == 0 ||
           error_set(error,
                     "cannot attach the kernel's filter (%s); set capture.kernel_filter to off",
                     strerror(errno));
}

int kernel_filter_program(const struct kernel_filter *filter) {
    return filter->program;
}

void kernel_filter_lend(const struct kernel_filter *filter, size_t thread, struct flows *flows) {
    flows_use_bypass(flows, filter->entries + thread * filter->entry_count,
                     (uint32_t)filter->entry_count);
}

/* Every packet reads this cache line, so it is written only when something has changed. */
void kernel_filter_set_clock(struct kernel_filter *filter, nanos wall) {
    struct filter_shared *shared = filter->shared;
    uint32_t second = (uint32_t)(wall / SECOND);
    nanos offset = wall - clock_steady();
    if (__atomic_load_n(&shared->second, __ATOMIC_RELAXED) != second)
        __atomic_store_n(&shared->second, second, __ATOMIC_RELAXED);
    if (llabs(__atomic_load_n(&shared->clock_offset, __ATOMIC_RELAXED) - offset) > CLOCK_TOLERANCE)
        __atomic_store_n(&shared->clock_offset, offset, __ATOMIC_RELAXED);
}

void kernel_filter_count(const struct kernel_filter *filter, struct flow_stats *stats) {
    for (size_t core = 0; core < FILTER_CORES; core++) {
        const struct filter_count *count = &filter->shared->skipped[core];
        uint64_t packets = __atomic_load_n(&count->packets, __ATOMIC_RELAXED);
        uint64_t bytes = __atomic_load_n(&count->bytes, __ATOMIC_RELAXED);
        stats->packets += packets;
        stats->skipped_packets += packets;
        stats->bytes += bytes;
        stats->skipped_bytes += bytes;
    }
}
