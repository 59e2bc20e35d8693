/* XXH3 gives the same hash at every width. */
#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

eco_digest ECO_SIMD_NAME(eco_digest_of)(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (eco_digest){hash.low64, hash.high64};
}
