/* A radix sort from the least significant digit, on words that hold a key above an index. */
#include <ecotone/sort.h>

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PASSES = 3 };

/* Bits that compare as their float does. Adding 0 makes -0 equal 0. */
static uint32_t ordered_bits(float key) {
    uint32_t bits = 0;
    key += 0.0F;
    memcpy(&bits, &key, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static size_t digit_of(uint64_t word, int pass) {
    return (word >> (32 + pass * DIGIT_BITS)) & (DIGITS - 1);
}

uint32_t *eco_order_by(const float *keys, size_t count, eco_arena *arena) {
    uint32_t *order = ECO_TAKE(arena, uint32_t, count);
    eco_mark mark = eco_arena_mark(arena);
    uint64_t *from = ECO_TAKE(arena, uint64_t, count);
    uint64_t *to = ECO_TAKE(arena, uint64_t, count);
    if (!order || !from || !to) {
        return NULL;
    }
    uint32_t starts[PASSES][DIGITS + 1] = {{0}};
    for (size_t i = 0; i < count; i++) {
        from[i] = (uint64_t)ordered_bits(keys[i]) << 32 | i;
        for (int pass = 0; pass < PASSES; pass++) {
            starts[pass][digit_of(from[i], pass) + 1]++;
        }
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (size_t digit = 1; digit < DIGITS; digit++) {
            starts[pass][digit] += starts[pass][digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            to[starts[pass][digit_of(from[i], pass)]++] = from[i];
        }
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
