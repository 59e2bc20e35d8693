/* Results by digest. Each is built once, however many threads ask for it at the same moment. */
#ifndef ECO_ENGINE_CACHE_H
#define ECO_ENGINE_CACHE_H

#include "base/digest.h"
#include "base/pool.h"

#include <ecotone/ecotone.h>

typedef struct eco_cache eco_cache;

/* Made by work whose scratch space is large: the simulation of one of many regions. */
typedef struct eco_claim {
    size_t rank;  /* 0 for any other work */
    size_t bytes; /* that it is likely to need; 0 if it is part of work that has claimed them */
} eco_claim;

typedef struct eco_entry {
    const void *value; /* NULL if building it failed */
    eco_arena *arena;  /* holds the value */
    bool minor;        /* quick to make again, as a square of trees is; set by whoever builds it */
    atomic_bool done;

    /* The cache's own, under its lock. */
    eco_digest key;
    size_t pins;
    eco_claim claim;
    struct eco_entry *next_claimant;
    struct eco_entry *next_in_bucket;
    struct eco_entry *older; /* among those with no pins */
    struct eco_entry *newer;
} eco_entry;

/* NULL when out of memory. Entries with no pins are dropped, oldest first, to keep all entries and
 * the counted arenas within `budget`. */
eco_cache *eco_cache_create(eco_pool *pool, size_t budget);
/* Accepts NULL. */
void eco_cache_destroy(eco_cache *cache);
/* Raises the budget, if need be, until entries and arenas have `room`. Returns whether it did. */
bool eco_cache_widen(eco_cache *cache, size_t room);
/* Counts an arena against the budget, until it is destroyed, which must be before the cache is. */
void eco_cache_count(eco_cache *cache, eco_arena *arena);
eco_memory eco_cache_memory(eco_cache *cache);
/* Of the minor entries that have no pins, drops all but the newest `keep` bytes. */
void eco_cache_shed(eco_cache *cache, size_t keep);

/* Pins the entry for `key`; NULL when out of memory. If `*fresh`, the caller must build it and
 * call eco_cache_fill. If not, another thread has, or will set `done` through the pool.
 *
 * If the budget has no room for the claim beside those of entries that are being built, it may pin
 * one of those instead, which has another key: wait for that, and ask again. Its rank is no higher
 * than the claim's, so the wait is as safe as one for the entry that was asked for. */
eco_entry *eco_cache_pin(eco_cache *cache, eco_digest key, eco_claim claim, bool *fresh);
/* One more pin on an entry that the caller has pinned. */
void eco_cache_pin_again(eco_cache *cache, eco_entry *entry);
/* With NULL, the entry is withdrawn, so that the next to ask tries again. */
void eco_cache_fill(eco_cache *cache, eco_entry *entry, const void *value);
/* Accepts NULL. */
void eco_cache_unpin(eco_cache *cache, eco_entry *entry);

#endif
