/* Names to streams, and content to digests, both by XXH3. */
#include "base/digest.h"

#include <ecotone/hash.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

uint64_t eco_hash_name(uint64_t stream, const char *name) {
    return eco_hash(stream, XXH3_64bits(name, strlen(name)));
}

void eco_digest_add(eco_digest *digest, eco_digest other) {
    uint64_t both[] = {digest->low, digest->high, other.low, other.high};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    *digest = (eco_digest){hash.low64, hash.high64};
}

void eco_digest_bytes(eco_digest *digest, const void *bytes, size_t size) {
    eco_digest_add(digest, ECO_SIMD_PICK(eco_digest_of)(bytes, size));
}

void eco_digest_text(eco_digest *digest, const char *text) {
    eco_digest_bytes(digest, text, text ? strlen(text) + 1 : 0);
}

void eco_digest_number(eco_digest *digest, double number) {
    eco_digest_bytes(digest, &number, sizeof number);
}

void eco_digest_integer(eco_digest *digest, uint64_t integer) {
    eco_digest_add(digest, (eco_digest){integer, 0});
}

void eco_digest_spell(eco_digest digest, char text[ECO_DIGEST_DIGITS + 1]) {
    (void)snprintf(text, ECO_DIGEST_DIGITS + 1, "%016" PRIx64 "%016" PRIx64, digest.high,
                   digest.low);
}
