#ifndef ECO_COMMON_COMPRESS_H
#define ECO_COMMON_COMPRESS_H

#include <ecotone/parallel.h>

/* A zlib stream of `size` bytes, at least one, which is the same for any number of threads. Release
 * it with free. NULL when out of memory. */
uint8_t *eco_compress(const uint8_t *bytes, size_t size, const eco_parallel *parallel,
                      size_t *packed_size);

#endif
