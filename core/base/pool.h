/* What the engine needs of a pool beyond its public loops. */
#ifndef ECO_BASE_POOL_H
#define ECO_BASE_POOL_H

#include <ecotone/parallel.h>
#include <stdatomic.h>

/* A thread that must wait helps with other loops meanwhile. Ranks keep that free of deadlock: the
 * steps of a loop wait only for work of a lower rank, and a thread that waits for work of some rank
 * takes no step of a higher one. Worlds share a pool and a cache, so a result's rank must follow
 * from its digest. */
#define ECO_TOP_RANK SIZE_MAX

/* Of a loop, or of a thread that waits. */
typedef struct eco_standing {
    size_t rank;
    bool background; /* it gets only the help that no other loop can use */
} eco_standing;

void eco_pool_run(eco_pool *pool, eco_standing standing, size_t count, eco_task *task,
                  void *context);
/* Returns once either flag has been set by eco_pool_finish. */
void eco_pool_await(eco_pool *pool, eco_standing standing, const atomic_bool *done,
                    const atomic_bool *given_up);
void eco_pool_finish(eco_pool *pool, atomic_bool *done);

#endif
