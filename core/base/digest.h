/* 128-bit hashes of content, for cache keys and fingerprints. */
#ifndef ECO_BASE_DIGEST_H
#define ECO_BASE_DIGEST_H

#include "base/levels.h"

/* Starts as {0}. Each addition depends on what came before, and on where it begins and ends. */
typedef struct eco_digest {
    uint64_t low;
    uint64_t high;
} eco_digest;

ECO_SIMD_DECLARE(eco_digest, eco_digest_of, (const void *bytes, size_t size));

void eco_digest_bytes(eco_digest *digest, const void *bytes, size_t size);
/* NULL differs from every text. */
void eco_digest_text(eco_digest *digest, const char *text);
void eco_digest_number(eco_digest *digest, double number);
void eco_digest_integer(eco_digest *digest, uint64_t integer);
void eco_digest_add(eco_digest *digest, eco_digest other);

#define ECO_DIGEST_DIGITS 32
/* Writes it in hexadecimal, and a zero. */
void eco_digest_spell(eco_digest digest, char text[ECO_DIGEST_DIGITS + 1]);

ECO_INLINE bool eco_digest_equal(eco_digest a, eco_digest b) {
    return a.low == b.low && a.high == b.high;
}

#endif
