#include "engine/request.h"

#include "base/meter.h"
#include "base/report.h"
#include "engine/cancel.h"
#include "engine/holding.h"

#include <stdlib.h>
#include <time.h>

/* Enough for tiles. What a region or an export took beyond it goes back when that is done. An
 * arena keeps less if that is more than one part in so many of the budget. */
enum { KEPT_SCRATCH = 8 << 20, KEPT_PARTS = 64 };

uint64_t eco_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static void destroy_worker(eco_worker *worker) {
    eco_machine_destroy(worker->machine);
    eco_report_destroy(worker->report);
    eco_arena_destroy(worker->scratch);
    eco_arena_destroy(worker->values);
    free(worker);
}

static eco_worker *create_worker(eco_cache *cache) {
    eco_worker *worker = malloc(sizeof *worker);
    if (!worker) {
        return NULL;
    }
    *worker = (eco_worker){.values = eco_arena_create(),
                           .scratch = eco_arena_create(),
                           .report = eco_report_create(),
                           .machine = eco_machine_create()};
    if (!worker->values || !worker->scratch || !worker->report || !worker->machine) {
        destroy_worker(worker);
        return NULL;
    }
    eco_cache_count(cache, worker->values);
    eco_cache_count(cache, worker->scratch);
    return worker;
}

static eco_worker *hire(eco_request *request) {
    eco_world *world = request->world;
    pthread_mutex_lock(&world->lock);
    eco_worker *worker = world->idle;
    world->idle = worker ? worker->next : NULL;
    pthread_mutex_unlock(&world->lock);
    worker = worker ? worker : create_worker(world->cache);
    if (worker) {
        worker->request = request;
        worker->home = NULL;
        worker->simulated = false;
    } else if (!atomic_exchange(&request->failed, true)) {
        eco_out_of_memory(request->listener->report);
    }
    return worker;
}

static void trim(eco_worker *worker, const eco_world *world) {
    size_t kept = eco_min_size(KEPT_SCRATCH, world->options.memory_bytes / KEPT_PARTS);
    eco_arena_trim(worker->values, kept);
    eco_arena_trim(worker->scratch, kept);
}

static void dismiss(eco_worker *worker) {
    eco_request *request = worker->request;
    eco_worker_charge(worker, NULL);
    if (request->failed) {
        /* Its arenas may have failed, and they remember it. */
        destroy_worker(worker);
        return;
    }
    eco_report_move(worker->report, request->listener->report);
    eco_arena_rewind(worker->values, (eco_mark){0});
    eco_arena_rewind(worker->scratch, (eco_mark){0});
    if (worker->simulated) {
        /* The next region's stage may well be run by another. */
        trim(worker, request->world);
    }
    pthread_mutex_lock(&request->world->lock);
    worker->next = request->world->idle;
    request->world->idle = worker;
    pthread_mutex_unlock(&request->world->lock);
}

void eco_workers_hand_over(eco_world *old, eco_world *world) {
    pthread_mutex_lock(&old->lock);
    world->idle = old->idle;
    old->idle = NULL;
    pthread_mutex_unlock(&old->lock);
    for (eco_worker *worker = world->idle; worker; worker = worker->next) {
        eco_machine_clear(worker->machine);
    }
}

void eco_workers_destroy(eco_world *world) {
    while (world->idle) {
        eco_worker *worker = world->idle;
        world->idle = worker->next;
        destroy_worker(worker);
    }
}

const eco_listener *eco_listener_or_none(const eco_listener *listener) {
    static const eco_listener none = {0};
    return listener ? listener : &none;
}

static bool begin(eco_request *request) {
    pthread_mutex_init(&request->progress_lock, NULL);
    pthread_mutex_init(&request->holding_lock, NULL);
    eco_cancel_watch(request->listener->cancel, request);
    request->worker = request->failed ? NULL : hire(request);
    if (!request->worker) {
        return false;
    }
    request->ledgers = ECO_CLEAR(request->worker->values, eco_ledger, request->plan->node_count);
    return request->ledgers || eco_worker_starved(request->worker);
}

bool eco_request_begin(eco_request *request, eco_world *world, const eco_plan *plan,
                       const eco_listener *listener) {
    *request = (eco_request){.world = eco_world_retain(world), .plan = plan, .listener = listener};
    return begin(request);
}

bool eco_request_begin_background(eco_request *request, eco_world *world,
                                  const eco_listener *listener) {
    *request = (eco_request){
        .world = world, .plan = &world->plan, .listener = listener, .background = true};
    return begin(request);
}

static void trim_workers(eco_world *world) {
    pthread_mutex_lock(&world->lock);
    for (eco_worker *worker = world->idle; worker; worker = worker->next) {
        trim(worker, world);
    }
    pthread_mutex_unlock(&world->lock);
}

/* Takes over a pin on each result of a bounded world's one region. Every request needs those, so
 * dropping them would save nothing for long. */
static void keep_region(eco_request *request) {
    eco_world *world = request->world;
    bool keeps = request->ledgers && world->options.memory_bytes > 0;
    size_t count = keeps ? eco_min_size(world->plan.node_count, request->plan->node_count) : 0;
    for (size_t i = 0; i < count; i++) {
        eco_entry *none = NULL;
        eco_entry *entry = request->ledgers[i].region;
        if (entry && request->plan->nodes[i] == world->plan.nodes[i] &&
            atomic_compare_exchange_strong(&world->kept[i].region, &none, entry)) {
            request->ledgers[i].region = NULL;
        }
    }
}

bool eco_request_end(eco_request *request) {
    eco_world *world = request->world;
    eco_cancel_forget(request->listener->cancel, request);
    keep_region(request);
    for (size_t i = 0; request->ledgers && i < request->plan->node_count; i++) {
        eco_ledger_release(&request->ledgers[i], world->cache);
    }
    if (request->worker) {
        dismiss(request->worker);
    }
    trim_workers(world);
    if (world->commons->recent) {
        eco_cache_shed(world->cache, eco_recent_size(world->commons->recent) / 2);
    }
    pthread_mutex_destroy(&request->progress_lock);
    pthread_mutex_destroy(&request->holding_lock);
    if (!request->background) {
        eco_world_close(world);
    }
    return !request->failed;
}

void eco_request_cancel(eco_request *request) {
    if (!atomic_exchange(&request->failed, true)) {
        eco_cancelled(request->listener->report);
        eco_pool_finish(request->world->pool, &request->failed);
    }
}

bool eco_request_progress(eco_request *request, const char *work, double done) {
    const eco_listener *listener = request->listener;
    if (listener->progress && !request->failed) {
        pthread_mutex_lock(&request->progress_lock);
        bool wanted = listener->progress(listener->context, work, done);
        pthread_mutex_unlock(&request->progress_lock);
        if (!wanted) {
            eco_request_cancel(request);
        }
    }
    return !request->failed;
}

bool eco_worker_fail(eco_worker *worker) {
    if (!atomic_exchange(&worker->request->failed, true)) {
        eco_report_move(worker->report, worker->request->listener->report);
    }
    return false;
}

bool eco_worker_starved(eco_worker *worker) {
    eco_out_of_memory(worker->report);
    return eco_worker_fail(worker);
}

const eco_node *eco_worker_charge(eco_worker *worker, const eco_node *node) {
    const eco_node *before = worker->charged;
    if (before != node) {
        uint64_t time = eco_nanoseconds();
        if (before) {
            worker->request->ledgers[before->index].nanoseconds += time - worker->since;
        }
        worker->charged = node;
        worker->since = time;
    }
    return before;
}

static eco_standing standing_of(const eco_worker *worker, size_t rank) {
    return (eco_standing){rank, worker->request->background};
}

typedef struct job_loop {
    eco_request *request;
    const char *work;
    size_t count;
    atomic_size_t finished;
    eco_worker_job *job;
    const void *context;
    const eco_home *home;
} job_loop;

static void run_job(void *context, size_t index) {
    job_loop *loop = context;
    eco_worker *worker = loop->request->failed ? NULL : hire(loop->request);
    if (worker) {
        worker->home = loop->home;
        loop->job(worker, loop->context, index);
        dismiss(worker);
        if (loop->work) {
            eco_request_progress(loop->request, loop->work,
                                 (double)++loop->finished / (double)loop->count);
        }
    }
}

bool eco_worker_loop(eco_worker *worker, size_t rank, const char *work, size_t count,
                     eco_worker_job *job, const void *context) {
    job_loop loop = {worker->request, work, count, 0, job, context, worker->home};
    const eco_node *charged = eco_worker_charge(worker, NULL);
    eco_pool_run(worker->request->world->pool, standing_of(worker, rank), count, run_job, &loop);
    eco_worker_charge(worker, charged);
    return !worker->request->failed;
}

typedef struct timed_loop {
    eco_ledger *ledger;
    eco_task *task;
    void *context;
} timed_loop;

static void run_timed(void *context, size_t index) {
    const timed_loop *loop = context;
    uint64_t start = eco_nanoseconds();
    loop->task(loop->context, index);
    loop->ledger->nanoseconds += eco_nanoseconds() - start;
}

void eco_worker_plain_loop(eco_worker *worker, size_t count, eco_task *task, void *context) {
    eco_pool *pool = worker->request->world->pool;
    const eco_node *charged = worker->charged;
    if (!charged) {
        /* A loop within a step of another, which is being timed already. */
        eco_pool_run(pool, standing_of(worker, 0), count, task, context);
        return;
    }
    timed_loop loop = {&worker->request->ledgers[charged->index], task, context};
    eco_worker_charge(worker, NULL);
    eco_pool_run(pool, standing_of(worker, 0), count, run_timed, &loop);
    eco_worker_charge(worker, charged);
}

eco_entry *eco_worker_obtain(eco_worker *worker, const eco_cell *cell, eco_maker *make) {
    eco_world *world = worker->request->world;
    eco_digest key = cell->node->digest;
    eco_digest_add(&key, cell->lattice);
    eco_digest_add(&key, (eco_digest){(uint64_t)cell->column, (uint64_t)cell->row});
    /* If another request was making it and failed or was cancelled, this one tries for itself. */
    while (!worker->request->failed) {
        bool fresh = false;
        eco_entry *entry = eco_cache_pin(world->cache, key, cell->claim, &fresh);
        if (!entry) {
            eco_worker_starved(worker);
        } else if (fresh) {
            eco_mark scratch = eco_arena_mark(worker->scratch);
            /* What is cached is the same for everyone. */
            const eco_home *home = worker->home;
            worker->home = NULL;
            const void *value = make(worker, cell, entry->arena);
            worker->home = home;
            eco_arena_rewind(worker->scratch, scratch);
            if (!cell->minor) {
                eco_arena_relieve(worker->scratch);
                eco_arena_relieve(worker->values);
            }
            entry->minor = cell->minor;
            eco_cache_fill(world->cache, entry, value);
        } else if (!entry->done) {
            const eco_node *charged = eco_worker_charge(worker, NULL);
            eco_pool_await(world->pool, standing_of(worker, cell->node->rank), &entry->done,
                           &worker->request->failed);
            eco_worker_charge(worker, charged);
        }
        if (entry && entry->done && entry->value && eco_digest_equal(entry->key, key)) {
            return entry;
        }
        eco_cache_unpin(world->cache, entry);
    }
    return NULL;
}
