#include "base/levels.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

/* The cap that the environment asks for, or -1 if it names no level. */
static int read_cap(void) {
    static const char *const names[] = {"sse2", "avx2", "avx512"};
    const char *asked = getenv("ECOTONE_SIMD");
    if (!asked || !*asked) {
        return ECO_SIMD_AVX512;
    }
    for (int level = 0; level < (int)ECO_COUNT(names); level++) {
        if (strcasecmp(asked, names[level]) == 0) {
            return level;
        }
    }
    return -1;
}

static int detect(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
        return wide ? ECO_SIMD_AVX512 : ECO_SIMD_AVX2;
    }
#endif
    return ECO_SIMD_BASELINE;
}

eco_simd eco_simd_level(void) {
    /* A fact about the process, found once. Threads that race to find it agree. */
    static atomic_int known = -1;
    int level = atomic_load_explicit(&known, memory_order_relaxed);
    if (level < 0) {
        int cap = read_cap();
        level = detect();
        level = cap >= 0 && cap < level ? cap : level;
        atomic_store_explicit(&known, level, memory_order_relaxed);
    }
    return (eco_simd)level;
}

bool eco_simd_check(eco_report *report) {
    return read_cap() >= 0 ||
           eco_error(report, ECO_NOWHERE, "ECOTONE_SIMD must be sse2, avx2 or avx512");
}
