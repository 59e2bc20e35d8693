/* A radix sort from the least significant digit, on words that hold a key above an index. */
#include "base/radix.h"

#include <ecotone/sort.h>
#include <string.h>

void eco_sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift, int bits) {
    uint32_t starts[(1 << ECO_DIGIT_BITS) + 1];
    size_t mask = ((size_t)1 << bits) - 1;
    memset(starts, 0, (mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[(from[i] >> shift & mask) + 1]++;
    }
    for (size_t digit = 1; digit <= mask; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[from[i] >> shift & mask]++] = from[i];
    }
}

/* Bits that compare as their float does. Adding 0 makes -0 equal 0. */
static uint32_t ordered_bits(float key) {
    uint32_t bits = 0;
    key += 0.0F;
    memcpy(&bits, &key, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

uint32_t *eco_order_by(const float *keys, size_t count, eco_arena *arena) {
    uint32_t *order = ECO_TAKE(arena, uint32_t, count);
    eco_mark mark = eco_arena_mark(arena);
    uint64_t *from = ECO_TAKE(arena, uint64_t, count);
    uint64_t *to = ECO_TAKE(arena, uint64_t, count);
    if (!order || !from || !to) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        from[i] = (uint64_t)ordered_bits(keys[i]) << 32 | i;
    }
    for (int shift = 32; shift < 64; shift += ECO_DIGIT_BITS) {
        eco_sort_by_digit(from, to, count, shift, ECO_DIGIT_BITS);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)from[i];
    }
    eco_arena_rewind(arena, mark);
    return order;
}
