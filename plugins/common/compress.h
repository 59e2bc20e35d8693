#ifndef ECO_COMMON_COMPRESS_H
#define ECO_COMMON_COMPRESS_H

#include <ecotone/arena.h>
#include <ecotone/parallel.h>

/* A zlib stream of `size` bytes, at least one, which is the same for any number of threads. NULL
 * when out of memory. */
uint8_t *eco_compress(const uint8_t *bytes, size_t size, eco_arena *arena,
                      const eco_parallel *parallel, size_t *packed_size);

#endif
