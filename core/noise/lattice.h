/* From positions to lattice cells, and from cells to random bits. */
#ifndef ECO_NOISE_LATTICE_H
#define ECO_NOISE_LATTICE_H

#include "noise/lanes.h"
#include "noise/plan.h"

/* What one cell along each axis adds to a key. Both are odd, so a key's last bit alternates. */
#define COLUMN_STRIDE 0x9e3779b1U
#define ROW_STRIDE 0x6c8e9cf5U

/* Adding this rounds a double to a whole number, which is left in the low bits of the sum. */
#define ROUNDER 0x1.8p52

/* Where positions fall along one axis. */
typedef struct places {
    words keys[3];   /* for hashing: of each position's cell, and of the next two */
    floats fraction; /* 0 to 1 across the cell */
} places;

/* Copies positions, brought into 0..period if that is above 0, and fills up the last vector. */
ECO_INLINE void gather(double *restrict to, const double *from, size_t count, double period) {
    memset(to + (count - 1) / LANES * LANES, 0, LANES * sizeof *to);
    if (period > 0) {
        for (size_t i = 0; i < count; i++) {
            double rest = from[i] - period * ((from[i] / period + ROUNDER) - ROUNDER);
            to[i] = rest + (rest < 0 ? period : 0);
        }
    } else {
        memcpy(to, from, count * sizeof *to);
    }
}

/* Cell and fraction are parted in double, so the fraction is as fine far away as at the origin. */
ECO_INLINE places locate(const eco_noise_axis *axis, uint32_t stride, const double *positions) {
    typedef double doubles __attribute__((vector_size(2 * ECO_SIMD_BYTES), aligned(8), may_alias));
    typedef uint64_t longs __attribute__((vector_size(2 * ECO_SIMD_BYTES)));
    doubles scaled = *(const doubles *)positions * axis->frequency + axis->offset;
    doubles rounded = scaled + ROUNDER;
    words cell = __builtin_convertvector((longs)rounded, words);

    places found;
    found.fraction = __builtin_convertvector(scaled - (rounded - ROUNDER), floats) + 0.5F;
    words key = cell * stride + axis->salt;
    if (axis->cells == 0) {
        found.keys[0] = key;
        found.keys[1] = key + stride;
        found.keys[2] = key + 2 * stride;
        return found;
    }
    words first = spread_word(axis->salt);
    words end = first + axis->cells * stride;
    for (int i = 0; i < 3; i++) {
        found.keys[i] = choose(key == end, first, key);
        key = found.keys[i] + stride;
    }
    return found;
}

/* The high bits are the most random. */
ECO_INLINE words scramble(words bits) {
    return (bits ^ (bits >> 15)) * 0x85ebca6bU;
}

typedef struct pairs {
    floats x;
    floats z;
} pairs;

/* A point that is uniform over the unit square. */
ECO_INLINE pairs random_point(words bits) {
    return (pairs){to_floats(bits >> 16) * 0x1p-16F, to_floats(bits & 0xffffU) * 0x1p-16F};
}

/* One of 65,536 directions, of length 1 to within 0.5%: polynomials give the sine and cosine of an
 * angle within a quarter turn of south, and one more bit mirrors it to the north. */
ECO_INLINE pairs random_direction(words bits) {
    floats angle = to_floats((words)((integers)bits >> 17));
    floats square = angle * angle;
    floats sine = angle * (1.5480F * 0x1p-14F - 0.5520F * 0x1p-42F * square);
    floats cosine = 1 - square * (1.2240F * 0x1p-28F - 0.2240F * 0x1p-56F * square);
    return (pairs){sine, flip(cosine, bits << 15)};
}

#endif
