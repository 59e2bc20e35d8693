/* The version, and the attributes that the other headers share. */
#ifndef ECOTONE_API_H
#define ECOTONE_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ECO_VERSION "0.1.0"

#ifdef __cplusplus
#define ECO_API extern "C" __attribute__((visibility("default")))
#else
#define ECO_API extern __attribute__((visibility("default")))
#endif

#define ECO_INLINE static inline __attribute__((always_inline, unused))
#define ECO_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define ECO_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
