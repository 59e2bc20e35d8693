/* The endless world, made small, and chunks of it. Any thread may use these: they assert
 * nothing, except where they say so. */
#ifndef STREAMING_H
#define STREAMING_H

#include "base/digest.h"
#include "testing.h"

#include <ecotone/ecotone.h>

/* Asserts that it opens. */
eco_world *open_small_world(int threads, size_t memory_bytes);

/* With 16 cells a side, and a layer of each type. */
eco_chunk_request rich_chunk(int64_t column, int64_t row, int level);
/* A rich chunk, 128 m wide, with trees and a border between regions. Asserts that there is one. */
eco_chunk_request find_border(eco_world *world);
/* Of every byte in a chunk; zeros if the request fails. */
eco_digest digest_chunk(eco_world *world, const eco_chunk_request *request,
                        const eco_listener *listener);

/* Calls `task` for each index below `count`, each on a thread of its own, and waits for them. */
void run_together(size_t count, void (*task)(void *context, size_t index), void *context);
/* Returns when the world has no prefetch left. */
void await_prefetches(eco_world *world);

#endif
