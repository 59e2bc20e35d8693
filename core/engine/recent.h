/* The values that steps gave lately, by the step's digest and the positions. When the same
 * positions are asked for after an edit, only the steps below the edit run. */
#ifndef ECO_ENGINE_RECENT_H
#define ECO_ENGINE_RECENT_H

#include "engine/cache.h"

typedef struct eco_recent eco_recent;
struct eco_frame;
struct eco_version;

/* Takes `bytes` of the cache's budget for good. NULL when out of memory. */
eco_recent *eco_recent_create(eco_cache *cache, size_t bytes);
size_t eco_recent_size(const eco_recent *recent);
/* Accepts NULL. */
void eco_recent_destroy(eco_recent *recent);

/* Sets the version's entry of `outputs`, and for a step that is no region's, all the others. */
typedef bool eco_step_runner(struct eco_frame *frame, const struct eco_version *version,
                             void **outputs);

/* Does as `run` does, without calling it if its values are still here. */
bool eco_recall_or_run(struct eco_frame *frame, const struct eco_version *version, void **outputs,
                       eco_step_runner *run);

#endif
