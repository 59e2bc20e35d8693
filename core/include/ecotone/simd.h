/* Loops written once, compiled for each instruction set, and picked at run time. */
#ifndef ECOTONE_SIMD_H
#define ECOTONE_SIMD_H

#include <ecotone/api.h>

/* The baseline is SSE2 on x86-64, and the only level on other processors. */
typedef enum eco_simd { ECO_SIMD_BASELINE, ECO_SIMD_AVX2, ECO_SIMD_AVX512 } eco_simd;

/* The widest level that the processor has and that ECOTONE_SIMD (sse2, avx2, avx512) allows. */
ECO_API eco_simd eco_simd_level(void);

#if defined(__x86_64__)
#define ECO_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define ECO_TARGET_AVX512 __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,bmi,bmi2")))
#else
#define ECO_TARGET_AVX2
#define ECO_TARGET_AVX512
#endif

/* Before a loop in which no turn reads what another writes, where `restrict` cannot say so. */
#if !defined(__clang__)
#define ECO_INDEPENDENT _Pragma("GCC ivdep")
#elif __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(undefined_behavior_sanitizer)
/* Their checks keep any loop from being vectorised, and clang would warn of it. */
#define ECO_INDEPENDENT
#else
#define ECO_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#endif

/* Defines `static void name parameters`, whose plain loops the compiler vectorises per level:
 *
 *     ECO_KERNEL(halve, (float *restrict out, const float *in, size_t count), (out, in, count)) {
 *         for (size_t i = 0; i < count; i++) { out[i] = in[i] * 0.5F; }
 *     }
 *
 * Functions that it calls should be ECO_INLINE. */
#define ECO_KERNEL(name, parameters, arguments) \
    ECO_INLINE void name##_body parameters; \
    ECO_TARGET_AVX2 static void name##_avx2 parameters { \
        name##_body arguments; \
    } \
    ECO_TARGET_AVX512 static void name##_avx512 parameters { \
        name##_body arguments; \
    } \
    static void name parameters { \
        eco_simd level_ = eco_simd_level(); \
        if (level_ == ECO_SIMD_AVX512) { \
            name##_avx512 arguments; \
        } else if (level_ == ECO_SIMD_AVX2) { \
            name##_avx2 arguments; \
        } else { \
            name##_body arguments; \
        } \
    } \
    ECO_INLINE void name##_body parameters

#endif
