/* A world's queue of prefetches, and the thread that works through it. */
#ifndef ECO_ENGINE_PREFETCH_H
#define ECO_ENGINE_PREFETCH_H

#include <ecotone/ecotone.h>
#include <pthread.h>

/* All under the world's lock. */
typedef struct eco_prefetcher {
    struct eco_errand *errands; /* oldest first; the thread is at the first, or soon will be */
    eco_ticket last_ticket;
    pthread_cond_t changed;
    pthread_t thread;
    bool started;
    bool stopping;
} eco_prefetcher;

/* Cancels every prefetch, and ends the thread. */
void eco_prefetcher_stop(eco_world *world);

#endif
