#include "sensor/network/flows/region.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, MAPPED_FROM = 256 << 10, HUGE_PAGE = 2 << 20 };

/* The kernel aligns a mapping to huge pages only if it is a whole number of them. */
static size_t mapped_size(size_t size) {
    return size < HUGE_PAGE ? size : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void *region_new(size_t size) {
    if (size < MAPPED_FROM) {
        void *region = aligned_alloc(CACHE_LINE, (size / CACHE_LINE + 1) * CACHE_LINE);
        return region ? memset(region, 0, size) : NULL;
    }
    void *region = mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGE) /* random access would otherwise miss the TLB for each packet */
        madvise(region, mapped_size(size), MADV_HUGEPAGE);
    return region;
}

void region_free(void *region, size_t size) {
    if (size < MAPPED_FROM)
        free(region);
    else if (region)
        munmap(region, mapped_size(size));
}
