/* Vectors as wide as the level being compiled, and what C's operators cannot do with them. */
#ifndef ECO_BASE_LANES_H
#define ECO_BASE_LANES_H

#include "base/levels.h"

#include <ecotone/maths.h>
#include <math.h>
#include <string.h>

#define LANES ((size_t)ECO_SIMD_BYTES / 4)
#define SIGN_BIT 0x80000000U

typedef float floats __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef double doubles __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef int32_t integers __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef uint32_t words __attribute__((vector_size(ECO_SIMD_BYTES)));

#if ECO_SIMD_BYTES == 64
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#elif ECO_SIMD_BYTES == 32
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#else
#define EVEN_LANES 0, 2, 4, 6
#endif

/* Compilers do not reliably find x86's instructions for the loops below, so they are named. */
#if ECO_SIMD_BYTES == 64
#define X86(operation) _mm512_##operation
#elif ECO_SIMD_BYTES == 32
#define X86(operation) _mm256_##operation
#elif defined(__SSE2__)
#define X86(operation) _mm_##operation
#endif

#ifdef X86
#include <immintrin.h>
#endif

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

/* Negates the lanes in which the top bit of `bits` is set. */
ECO_INLINE floats flip(floats values, words bits) {
    return (floats)((words)values ^ (bits & SIGN_BIT));
}

/* These two give `b` where `a` is not a number. */
ECO_INLINE floats lesser(floats a, floats b) {
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return (floats)choose(a < b, (words)a, (words)b);
#endif
}

ECO_INLINE floats greater(floats a, floats b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return (floats)choose(a > b, (words)a, (words)b);
#endif
}

ECO_INLINE floats square_root(floats values) {
#ifdef X86
    return X86(sqrt_ps)(values);
#else
    for (size_t lane = 0; lane < LANES; lane++) {
        values[lane] = sqrtf(values[lane]);
    }
    return values;
#endif
}

/* The entries of a table of 16 that the low four bits of each index name. */
ECO_INLINE floats look_up(const float *table, words index) {
#if ECO_SIMD_BYTES == 64
    return _mm512_permutexvar_ps((__m512i)index, _mm512_loadu_ps(table));
#elif ECO_SIMD_BYTES == 32
    floats low = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (__m256i)index);
    floats high = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + 8), (__m256i)index);
    return _mm256_blendv_ps(low, high, (floats)(index << 28));
#else
    index &= 15;
    return (floats){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* The low 32 bits of each of the doubles. */
ECO_INLINE words low_words(doubles first, doubles second) {
#if defined(__clang__)
    return __builtin_shufflevector((words)first, (words)second, EVEN_LANES);
#else
    return __builtin_shuffle((words)first, (words)second, (words){EVEN_LANES});
#endif
}

/* Writes as many lanes as there is `room` for. */
ECO_INLINE void store(float *out, size_t room, floats values) {
    if (room >= LANES) {
        memcpy(out, &values, sizeof values);
        return;
    }
#if ECO_SIMD_BYTES == 64
    _mm512_mask_storeu_ps(out, (__mmask16)((1U << room) - 1), values);
#else
    for (size_t lane = 0; lane < room; lane++) {
        out[lane] = values[lane];
    }
#endif
}

#endif
