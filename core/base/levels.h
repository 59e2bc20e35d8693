/* For code that spells out its vectors. The build compiles each file named *_simd.c once per
 * instruction set; plain loops can use ECO_KERNEL instead.
 *
 *     ECO_SIMD_DECLARE(void, eco_blur, (float *row));      in a header
 *     void ECO_SIMD_NAME(eco_blur)(float *row) { ... }     in blur_simd.c
 *     ECO_SIMD_PICK(eco_blur)(row);                        anywhere
 */
#ifndef ECO_BASE_LEVELS_H
#define ECO_BASE_LEVELS_H

#include <ecotone/report.h>
#include <ecotone/simd.h>

#if defined(__AVX512F__)
#define ECO_SIMD_BYTES 64
#define ECO_SIMD_NAME(name) name##_avx512
#elif defined(__AVX2__)
#define ECO_SIMD_BYTES 32
#define ECO_SIMD_NAME(name) name##_avx2
#else
#define ECO_SIMD_BYTES 16
#define ECO_SIMD_NAME(name) name##_baseline
#endif

#define ECO_SIMD_DECLARE(result, name, parameters) \
    result name##_baseline parameters; \
    result name##_avx2 parameters; \
    result name##_avx512 parameters

#if defined(__x86_64__)
#define ECO_SIMD_AT(level, name) \
    ((level) == ECO_SIMD_AVX512 ? name##_avx512 \
     : (level) == ECO_SIMD_AVX2 ? name##_avx2 \
                                : name##_baseline)
#else
#define ECO_SIMD_AT(level, name) ((void)(level), name##_baseline)
#endif

#define ECO_SIMD_PICK(name) ECO_SIMD_AT(eco_simd_level(), name)

/* False, with an error, if ECOTONE_SIMD holds something that is not a level. */
bool eco_simd_check(eco_report *report);

#endif
