/* Vectors as wide as the level being compiled, and what C's operators cannot do with them. */
#ifndef ECO_NOISE_LANES_H
#define ECO_NOISE_LANES_H

#include "base/levels.h"

#include <ecotone/maths.h>
#include <math.h>
#include <string.h>

#define LANES ((size_t)ECO_SIMD_BYTES / 4)
#define SIGN_BIT 0x80000000U

typedef float floats __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef int32_t integers __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef uint32_t words __attribute__((vector_size(ECO_SIMD_BYTES)));

/* The compiler makes one instruction of each of these loops, if it does not unroll them first. */
#if defined(__clang__)
#define EACH_LANE(lane) _Pragma("unroll") for (size_t lane = 0; lane < LANES; lane++)
#else
#define EACH_LANE(lane) _Pragma("GCC unroll 1") for (size_t lane = 0; lane < LANES; lane++)
#endif

ECO_INLINE size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

ECO_INLINE size_t vectors_for(size_t count) {
    return (count + LANES - 1) / LANES;
}

ECO_INLINE floats spread(float value) {
    return value - (floats){0};
}

ECO_INLINE words spread_word(uint32_t value) {
    return value + (words){0};
}

ECO_INLINE floats to_floats(words values) {
    return __builtin_convertvector((integers)values, floats);
}

ECO_INLINE words choose(integers mask, words yes, words no) {
    return ((words)mask & yes) | (~(words)mask & no);
}

ECO_INLINE floats magnitude(floats values) {
    return (floats)((words)values & ~SIGN_BIT);
}

/* Negates the lanes in which the top bit of `bits` is set. */
ECO_INLINE floats flip(floats values, words bits) {
    return (floats)((words)values ^ (bits & SIGN_BIT));
}

/* These two give `b` where `a` is not a number. */
ECO_INLINE floats lesser(floats a, floats b) {
    floats result = a;
    EACH_LANE(lane) {
        result[lane] = eco_min(a[lane], b[lane]);
    }
    return result;
}

ECO_INLINE floats greater(floats a, floats b) {
    floats result = a;
    EACH_LANE(lane) {
        result[lane] = eco_max(a[lane], b[lane]);
    }
    return result;
}

ECO_INLINE floats square_root(floats values) {
    floats result = values;
    EACH_LANE(lane) {
        result[lane] = sqrtf(values[lane]);
    }
    return result;
}

/* Writes as many lanes as there is `room` for. */
ECO_INLINE void store(float *out, size_t room, floats values) {
    if (room >= LANES) {
        memcpy(out, &values, sizeof values);
        return;
    }
    EACH_LANE(lane) {
        if (lane < room) {
            out[lane] = values[lane];
        }
    }
}

#endif
