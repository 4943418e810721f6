#include "tests/unit/unit.h"

uint64_t random_next(uint64_t *state) { /* SplitMix64 */
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

size_t random_below(uint64_t *state, size_t bound) {
    return (size_t)(random_next(state) % bound);
}
