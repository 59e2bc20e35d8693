/* One call of the public API, and the workers that carry it out. */
#ifndef ECO_ENGINE_REQUEST_H
#define ECO_ENGINE_REQUEST_H

#include "engine/commons.h"
#include "engine/plan.h"
#include "engine/prefetch.h"

#include <ecotone/ecotone.h>
#include <pthread.h>

typedef struct eco_worker eco_worker;

struct eco_world {
    atomic_size_t holders; /* its openers, and the requests that are running */
    eco_options options;   /* with copies of all that they point to, in `arena` */
    eco_arena *arena;
    eco_registry *registry;
    eco_plan plan;
    eco_world_info info;
    eco_commons *commons;
    eco_pool *pool; /* these two are those of the commons */
    eco_cache *cache;
    struct eco_ledger *kept; /* for each node: pins a bounded world's region while it is open */
    pthread_mutex_t lock;    /* guards these two: */
    eco_worker *idle;
    eco_prefetcher prefetcher;
};

/* What a request keeps for each node of its plan. */
typedef struct eco_ledger {
    atomic_uint_fast64_t nanoseconds;
    _Atomic(eco_entry *) region; /* pinned until the request ends, so tiles take no lock for it */
    struct eco_held *held;       /* in an endless world: see holding.h */
} eco_ledger;

/* The region of an endless world that is being simulated. */
typedef struct eco_home {
    eco_region_id region;
    eco_ledger *ledgers; /* pin its earlier steps' results */
} eco_home;

typedef struct eco_request {
    eco_world *world;
    const eco_plan *plan;
    const eco_listener *listener;
    pthread_mutex_t progress_lock;
    pthread_mutex_t holding_lock;
    atomic_bool failed; /* the first failure is the one reported; it stops all other work */
    bool background;
    struct eco_request *next_watched; /* by the same eco_cancel */
    eco_ledger *ledgers;
    eco_worker *worker; /* the calling thread's */
} eco_request;

/* What one piece of work needs to itself. A thread that helps while it waits takes another. */
struct eco_worker {
    eco_request *request;
    eco_arena *values;  /* layers' values, which outlive the call that wrote them */
    eco_arena *scratch; /* rewound after each call of a stage */
    eco_report *report;
    eco_machine *machine;
    const eco_home *home;    /* NULL unless it works for a region, and so sees that one alone */
    const eco_node *charged; /* whom the time since `since` belongs to; may be NULL */
    uint64_t since;
    uint64_t spared; /* nanoseconds spent on values that are now kept: see recent.h */
    bool simulated;  /* it has run a region's stage since it was hired */
    eco_worker *next;
};

/* For a public call, whose listener may be NULL. */
const eco_listener *eco_listener_or_none(const eco_listener *listener);

/* End the request whatever the result. It holds the world open until then. */
bool eco_request_begin(eco_request *request, eco_world *world, const eco_plan *plan,
                       const eco_listener *listener);
/* The same for a prefetch, which gives way to other requests. It does not hold the world open, but
 * is cancelled and waited for when that closes. */
bool eco_request_begin_background(eco_request *request, eco_world *world,
                                  const eco_listener *listener);
/* Returns whether it succeeded. */
bool eco_request_end(eco_request *request);
/* Fails the request, from any thread, unless it has failed already. */
void eco_request_cancel(eco_request *request);
/* False if the request has failed or is now cancelled. */
bool eco_request_progress(eco_request *request, const char *work, double done);

/* Fails the request with the worker's messages, unless it has failed already. Returns false. */
bool eco_worker_fail(eco_worker *worker);
/* Fails the request for want of memory. */
bool eco_worker_starved(eco_worker *worker);
/* On a steady clock. */
uint64_t eco_nanoseconds(void);
/* Charges the time from now on to `node`, and returns whom it was charged to before. */
const eco_node *eco_worker_charge(eco_worker *worker, const eco_node *node);
/* Moves the idle workers to a world with the same commons that has none yet. The first touch of
 * their memory would be half of the time of a redraw. */
void eco_workers_hand_over(eco_world *old, eco_world *world);
void eco_workers_destroy(eco_world *world);

/* A step of a loop. It fails by eco_worker_fail; its worker's arenas are rewound after it. */
typedef void eco_worker_job(eco_worker *worker, const void *context, size_t index);

/* Runs a loop whose steps wait only for nodes below `rank`. Unless `work` is NULL, it reports its
 * progress under that name. */
bool eco_worker_loop(eco_worker *worker, size_t rank, const char *work, size_t count,
                     eco_worker_job *job, const void *context);
/* Runs a stage's own loop, and charges its steps as the worker is charged. */
void eco_worker_plain_loop(eco_worker *worker, size_t count, eco_task *task, void *context);

/* A result of a node that is worth keeping: its region, or one cell of its lattice. */
typedef struct eco_cell {
    const eco_node *node;
    eco_digest lattice; /* keeps one node's lattices apart; zeros for its own results */
    int64_t column;
    int64_t row;
    const void *context; /* for the maker */
    bool minor;          /* see eco_entry */
    eco_claim claim;
} eco_cell;

/* Returns NULL after eco_worker_fail. The value may outlive the world, its plan and its plugins, so
 * it points only into `arena`. */
typedef const void *eco_maker(eco_worker *worker, const eco_cell *cell, eco_arena *arena);

/* The cell's entry, pinned, made now if no one has; NULL if the request fails. */
eco_entry *eco_worker_obtain(eco_worker *worker, const eco_cell *cell, eco_maker *make);

#endif
