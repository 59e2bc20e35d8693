/* The values that steps gave lately, by the step's digest and the positions. When the same
 * positions are asked for after an edit, only the steps below the edit run. */
#ifndef ECO_ENGINE_RECENT_H
#define ECO_ENGINE_RECENT_H

#include "engine/cache.h"

typedef struct eco_recent eco_recent;
struct eco_frame;
struct eco_node;
struct eco_version;
struct eco_worker;

/* Takes `bytes` of the cache's budget for good. NULL when out of memory. */
eco_recent *eco_recent_create(eco_cache *cache, size_t bytes);
size_t eco_recent_size(const eco_recent *recent);
/* See eco_world_rest. */
void eco_recent_ready(eco_recent *recent);
/* Accepts NULL. */
void eco_recent_destroy(eco_recent *recent);

/* NULL if nothing is kept of what that worker does there. `frame` may be NULL. */
eco_recent *eco_recent_of(const struct eco_worker *worker, const struct eco_frame *frame);
/* Of all that a step's values depend on, apart from the step. */
eco_digest eco_frame_digest(struct eco_frame *frame, const struct eco_node *node);

typedef struct eco_piece {
    const void *bytes;
    size_t size;
} eco_piece;

/* The distance from a piece to the next, when they are recalled. */
ECO_INLINE size_t eco_piece_room(size_t size) {
    return (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

/* Keeps the pieces, if they took long enough to make. Returns whether it has. */
bool eco_recent_offer(eco_recent *recent, eco_digest key, const eco_piece *pieces, size_t count,
                      uint64_t nanoseconds, eco_arena *scratch);
/* A copy of them, one after another. NULL if they are gone, or memory is. */
const char *eco_recent_recall(eco_recent *recent, eco_digest key, eco_arena *arena);

/* Sets the version's entry of `outputs`, and for a step that is no region's, all the others. */
typedef bool eco_step_runner(struct eco_frame *frame, const struct eco_version *version,
                             void **outputs);

/* Does as `run` does, without calling it if its values are still here. */
bool eco_recall_or_run(struct eco_frame *frame, const struct eco_version *version, void **outputs,
                       eco_step_runner *run);

#endif
