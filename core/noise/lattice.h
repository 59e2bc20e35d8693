/* From positions to lattice cells, and from cells to random bits. */
#ifndef ECO_NOISE_LATTICE_H
#define ECO_NOISE_LATTICE_H

#include "base/lanes.h"
#include "noise/plan.h"

/* What one cell along each axis adds to a key. Both are odd, so a key's last bit alternates. */
#define COLUMN_STRIDE 0x9e3779b1U
#define ROW_STRIDE 0x6c8e9cf5U

/* Adding these to a double leaves in the low bits of the sum how many ones it holds, or how many
 * steps of 2^-23, to the nearest. */
#define ROUNDER 0x1.8p52
#define FINE_ROUNDER 0x1.8p29
#define ONE_AND_A_HALF_BITS 0x3fc00000U

/* As many as a vector of floats has lanes. */
typedef struct positions {
    doubles halves[2];
} positions;

/* Where positions fall along one axis. */
typedef struct places {
    words keys[3];   /* for hashing: of each position's cell, and of the next two */
    floats fraction; /* 0 to 1 across the cell */
} places;

/* Reads up to a vector of the `count` that are left, and brings them into 0..period if that is
 * above 0. Spare lanes repeat the first. */
ECO_INLINE positions load_positions(const double *from, size_t count, double period) {
    positions loaded;
    if (count >= LANES) {
        memcpy(&loaded.halves[0], from, sizeof(doubles));
        memcpy(&loaded.halves[1], from + LANES / 2, sizeof(doubles));
    } else {
        positions padded;
        padded.halves[0] = padded.halves[1] = from[0] - (doubles){0};
        for (size_t i = 1; i < count; i++) {
            padded.halves[i / (LANES / 2)][i % (LANES / 2)] = from[i];
        }
        loaded = padded;
    }
    for (int i = 0; i < 2 && period > 0; i++) {
        doubles rest =
            loaded.halves[i] - period * ((loaded.halves[i] / period + ROUNDER) - ROUNDER);
        loaded.halves[i] =
            (doubles)choose((integers)(rest < 0), (words)(rest + period), (words)rest);
    }
    return loaded;
}

/* Cell and fraction are parted in double, so the fraction is as fine far away as at the origin. */
ECO_INLINE places locate(const eco_noise_axis *axis, uint32_t stride, const positions *at) {
    doubles whole[2];
    doubles rest[2];
    for (int i = 0; i < 2; i++) {
        doubles scaled = at->halves[i] * axis->frequency + axis->offset;
        whole[i] = scaled + ROUNDER;
        rest[i] = scaled - (whole[i] - (ROUNDER + FINE_ROUNDER));
    }
    words cell = low_words(whole[0], whole[1]);

    /* The floats from 1 to 2 are steps of 2^-23 apart. */
    places found;
    found.fraction = (floats)(low_words(rest[0], rest[1]) + ONE_AND_A_HALF_BITS) - 1;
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

/* Random bits from the keys of a column and a row, combined. */
ECO_INLINE words scramble(words bits) {
    return (bits ^ (bits >> 15)) * 0x85ebca6bU;
}

/* Cheaper than `scramble`, and as good in the top few bits. */
ECO_INLINE words scramble_top(words bits) {
    return bits * bits;
}

typedef struct pairs {
    floats x;
    floats z;
} pairs;

/* A point that is uniform over the unit square. */
ECO_INLINE pairs random_point(words bits) {
    return (pairs){to_floats(bits >> 16) * 0x1p-16F, to_floats(bits & 0xffffU) * 0x1p-16F};
}

/* One of 16 evenly spread unit vectors, none along an axis or a diagonal. It leaves the top bit
 * unused. */
ECO_INLINE pairs random_direction(words bits) {
    /* A turn and a quarter, so that the cosines are there too. */
    static const float sines[20] = {0.19509032F,  0.55557023F,  0.83146961F,  0.98078528F,
                                    0.98078528F,  0.83146961F,  0.55557023F,  0.19509032F,
                                    -0.19509032F, -0.55557023F, -0.83146961F, -0.98078528F,
                                    -0.98078528F, -0.83146961F, -0.55557023F, -0.19509032F,
                                    0.19509032F,  0.55557023F,  0.83146961F,  0.98078528F};
    return (pairs){look_up(sines + 4, bits >> 27), look_up(sines, bits >> 27)};
}

#endif
