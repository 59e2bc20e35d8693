/* Parallel loops. */
#ifndef ECOTONE_PARALLEL_H
#define ECOTONE_PARALLEL_H

#include <ecotone/api.h>

/* One step of a loop. Steps run in any order, on any thread. */
typedef void eco_task(void *context, size_t index);

/* Something that runs loops: a pool, a stage's host, or a game's own job system. */
typedef struct eco_parallel {
    void (*run)(const struct eco_parallel *self, size_t count, eco_task *task, void *context);
    int threads; /* a hint for dividing work; results must not depend on it */
} eco_parallel;

/* Runs steps 0 to count - 1 and returns when all are done. A step may start a loop of its own.
 * With NULL for `parallel`, the calling thread runs them in order. */
ECO_API void eco_parallel_for(const eco_parallel *parallel, size_t count, eco_task *task,
                              void *context);

typedef struct eco_pool eco_pool;

#define ECO_MAX_THREADS 1024

/* The processors that this process may use. */
ECO_API int eco_processor_count(void);
/* `threads` counts the caller, which works on its own loops. NULL if they cannot be started. */
ECO_API eco_pool *eco_pool_create(int threads);
/* Accepts NULL. No loop may be running. */
ECO_API void eco_pool_destroy(eco_pool *pool);
/* Any number of threads may run loops on it at once. */
ECO_API const eco_parallel *eco_pool_parallel(eco_pool *pool);

#endif
