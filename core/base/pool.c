/* A thread pool. Loops live on their callers' stacks, in one list under one lock; a step is meant
 * to take tens of microseconds or more. */
#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* Loops often follow each other closely, and waking a thread costs more than this many yields,
 * or tries at the lock. */
enum { YIELDS_BEFORE_SLEEP = 200, TRIES_BEFORE_SLEEP = 200 };

typedef struct loop {
    struct loop *next;
    eco_standing standing;
    size_t count;
    size_t started;
    size_t finished;
    atomic_bool done;
    eco_task *task;
    void *context;
} loop;

struct eco_pool {
    eco_parallel parallel; /* first, so that the pool can be found from it */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t changes;
    loop *loops; /* those with steps not yet started: foreground first, then newest first */
    atomic_bool stopping;
    int helper_count;
    pthread_t helpers[];
};

/* A thread that sees a change comes for the lock just before its holder gives it up. */
static void lock(eco_pool *pool) {
    for (int i = 0; i < TRIES_BEFORE_SLEEP; i++) {
        if (pthread_mutex_trylock(&pool->lock) == 0) {
            return;
        }
    }
    pthread_mutex_lock(&pool->lock);
}

static void announce(eco_pool *pool) {
    pool->changes++;
    pthread_cond_broadcast(&pool->changed);
}

static void wait_for_change(eco_pool *pool) {
    size_t seen = pool->changes;
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool->changes == seen; i++) {
        sched_yield();
    }
    lock(pool);
    if (pool->changes == seen) {
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
}

/* Called with the lock held, which it gives up meanwhile. */
static void run_step(eco_pool *pool, loop *work) {
    size_t index = work->started++;
    if (work->started == work->count) {
        loop **link = &pool->loops;
        while (*link != work) {
            link = &(*link)->next;
        }
        *link = work->next;
    }
    pthread_mutex_unlock(&pool->lock);
    work->task(work->context, index);
    lock(pool);
    if (++work->finished == work->count) {
        work->done = true;
        announce(pool);
    }
}

/* A step of a background loop of some rank may wait for a whole region, which would hold up a
 * foreground thread that has work of its own to go back to. */
static bool may_help(eco_standing helper, eco_standing work) {
    return work.rank <= helper.rank && (helper.background || !work.background || work.rank == 0);
}

/* Until either flag is set, runs steps of others' loops. The lock is held. */
static void help_until(eco_pool *pool, eco_standing helper, const atomic_bool *done,
                       const atomic_bool *given_up) {
    while (!*done && !*given_up) {
        loop *work = pool->loops;
        while (work && !may_help(helper, work->standing)) {
            work = work->next;
        }
        if (work) {
            run_step(pool, work);
        } else {
            wait_for_change(pool);
        }
    }
}

void eco_pool_await(eco_pool *pool, eco_standing standing, const atomic_bool *done,
                    const atomic_bool *given_up) {
    lock(pool);
    help_until(pool, standing, done, given_up);
    pthread_mutex_unlock(&pool->lock);
}

void eco_pool_finish(eco_pool *pool, atomic_bool *done) {
    lock(pool);
    *done = true;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
}

void eco_pool_run(eco_pool *pool, eco_standing standing, size_t count, eco_task *task,
                  void *context) {
    if (count <= 1 || pool->helper_count == 0) {
        eco_parallel_for(NULL, count, task, context);
        return;
    }
    lock(pool);
    loop **link = &pool->loops;
    while (standing.background && *link && !(*link)->standing.background) {
        link = &(*link)->next;
    }
    loop work = {*link, standing, count, .task = task, .context = context};
    *link = &work;
    announce(pool);
    while (work.started < count) {
        run_step(pool, &work);
    }
    /* The last steps may be waiting for lower work. Work of equal rank is somebody else's. */
    standing.rank -= standing.rank > 0;
    help_until(pool, standing, &work.done, &work.done);
    pthread_mutex_unlock(&pool->lock);
}

static void run_public_loop(const eco_parallel *self, size_t count, eco_task *task, void *context) {
    eco_pool_run((eco_pool *)self, (eco_standing){ECO_TOP_RANK}, count, task, context);
}

static void *run_helper(void *context) {
    eco_pool *pool = context;
    eco_pool_await(pool, (eco_standing){ECO_TOP_RANK, true}, &pool->stopping, &pool->stopping);
    return NULL;
}

eco_pool *eco_pool_create(int threads) {
    if (threads < 1 || threads > ECO_MAX_THREADS) {
        return NULL;
    }
    eco_pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (!pool) {
        return NULL;
    }
    pool->parallel = (eco_parallel){run_public_loop, threads};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    for (; pool->helper_count < threads - 1; pool->helper_count++) {
        if (pthread_create(&pool->helpers[pool->helper_count], NULL, run_helper, pool) != 0) {
            eco_pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void eco_pool_destroy(eco_pool *pool) {
    if (!pool) {
        return;
    }
    eco_pool_finish(pool, &pool->stopping);
    for (int i = 0; i < pool->helper_count; i++) {
        pthread_join(pool->helpers[i], NULL);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

const eco_parallel *eco_pool_parallel(eco_pool *pool) {
    return &pool->parallel;
}

void eco_parallel_for(const eco_parallel *parallel, size_t count, eco_task *task, void *context) {
    if (parallel) {
        parallel->run(parallel, count, task, context);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        task(context, i);
    }
}

int eco_processor_count(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (int)(count < ECO_MAX_THREADS ? count : ECO_MAX_THREADS);
}
