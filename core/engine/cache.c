#include "engine/cache.h"

#include "base/meter.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_BUCKETS = 256,
    /* One part in so many of the budget is left for what no meter sees: code, definitions, Lua's
     * states, stacks and the allocator's gaps. */
    UNSEEN_PARTS = 8,
    /* Past one part in so many, results have a better claim to memory than idle scratch space. */
    AMPLE_PARTS = 4,
    /* Small results are freed into the allocator's heap, and large blocks cannot use that. */
    MOST_FREED = 16 << 20,
};

struct eco_cache {
    eco_meter meter; /* first, so that the cache can be found from it */
    pthread_mutex_t lock;
    eco_pool *pool;
    size_t budget;
    size_t room;          /* for the meter's bytes */
    size_t idle_bytes[2]; /* by whether they are minor */
    size_t peak;
    size_t freed; /* since the allocator last gave its free pages back */
    size_t count;
    size_t bucket_count; /* a power of two */
    eco_entry **buckets;
    eco_entry *claimants; /* those with a claim that are being built */
    eco_entry idle;       /* heads the ring of entries with no pins: its `newer` is the oldest */
};

static eco_entry **find_link(eco_cache *cache, eco_digest key) {
    eco_entry **link = &cache->buckets[key.low & (cache->bucket_count - 1)];
    while (*link && !eco_digest_equal((*link)->key, key)) {
        link = &(*link)->next_in_bucket;
    }
    return link;
}

static void withdraw(eco_cache *cache, const eco_entry *entry) {
    *find_link(cache, entry->key) = entry->next_in_bucket;
    cache->count--;
}

static void leave_idle(eco_cache *cache, eco_entry *entry) {
    entry->older->newer = entry->newer;
    entry->newer->older = entry->older;
    cache->idle_bytes[entry->minor] -= eco_arena_size(entry->arena);
}

static void join_idle(eco_cache *cache, eco_entry *entry) {
    entry->newer = &cache->idle;
    entry->older = cache->idle.older;
    entry->older->newer = entry;
    cache->idle.older = entry;
    cache->idle_bytes[entry->minor] += eco_arena_size(entry->arena);
}

/* Takes an idle entry out of the cache, and puts it before the list `dropped`. */
static eco_entry *drop(eco_cache *cache, eco_entry *entry, eco_entry *dropped) {
    leave_idle(cache, entry);
    withdraw(cache, entry);
    eco_arena_meter(entry->arena, NULL);
    cache->freed += eco_arena_size(entry->arena);
    entry->next_in_bucket = dropped;
    return entry;
}

/* Returning memory to the system is slow, so that is done with the lock given up. */
static void unlock_and_destroy(eco_cache *cache, eco_entry *dropped) {
    bool trims = cache->freed > MOST_FREED && cache->meter.bytes > cache->meter.ample;
    cache->freed = trims ? 0 : cache->freed;
    pthread_mutex_unlock(&cache->lock);
    while (dropped) {
        eco_arena *arena = dropped->arena;
        dropped = dropped->next_in_bucket;
        eco_arena_destroy(arena);
    }
    if (trims) {
        malloc_trim(0);
    }
}

static void evict_and_unlock(eco_cache *cache) {
    eco_entry *dropped = NULL;
    size_t bytes = cache->meter.bytes;
    while (bytes > cache->room && cache->idle.newer != &cache->idle) {
        dropped = drop(cache, cache->idle.newer, dropped);
        bytes -= eco_arena_size(dropped->arena);
    }
    cache->peak = bytes > cache->peak ? bytes : cache->peak;
    unlock_and_destroy(cache, dropped);
}

void eco_cache_shed(eco_cache *cache, size_t keep) {
    eco_entry *dropped = NULL;
    pthread_mutex_lock(&cache->lock);
    for (eco_entry *entry = cache->idle.newer; cache->idle_bytes[true] > keep;
         entry = entry->newer) {
        dropped = entry->minor ? drop(cache, entry, dropped) : dropped;
    }
    unlock_and_destroy(cache, dropped);
}

static void make_room(eco_meter *meter) {
    eco_cache *cache = (eco_cache *)meter;
    pthread_mutex_lock(&cache->lock);
    evict_and_unlock(cache);
}

eco_cache *eco_cache_create(eco_pool *pool, size_t budget) {
    eco_cache *cache = malloc(sizeof *cache);
    eco_entry **buckets = calloc(FIRST_BUCKETS, sizeof *buckets);
    if (!cache || !buckets) {
        free(cache);
        free(buckets);
        return NULL;
    }
    *cache = (eco_cache){.meter = {0, budget / AMPLE_PARTS, make_room},
                         .pool = pool,
                         .budget = budget,
                         .room = budget - budget / UNSEEN_PARTS,
                         .bucket_count = FIRST_BUCKETS,
                         .buckets = buckets,
                         .idle = {.older = &cache->idle, .newer = &cache->idle}};
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void eco_cache_destroy(eco_cache *cache) {
    if (cache) {
        cache->room = 0;
        make_room(&cache->meter);
        pthread_mutex_destroy(&cache->lock);
        free(cache->buckets);
        free(cache);
    }
}

bool eco_cache_widen(eco_cache *cache, size_t room) {
    pthread_mutex_lock(&cache->lock);
    bool narrow = cache->room < room;
    if (narrow) {
        cache->room = room;
        cache->budget = room + room / (UNSEEN_PARTS - 1);
    }
    pthread_mutex_unlock(&cache->lock);
    return narrow;
}

void eco_cache_count(eco_cache *cache, eco_arena *arena) {
    eco_arena_meter(arena, &cache->meter);
}

eco_memory eco_cache_memory(eco_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    eco_memory memory = {cache->budget, cache->meter.bytes,
                         cache->idle_bytes[false] + cache->idle_bytes[true], cache->peak};
    pthread_mutex_unlock(&cache->lock);
    memory.peak = memory.used > memory.peak ? memory.used : memory.peak;
    return memory;
}

static bool grow(eco_cache *cache) {
    eco_entry **old = cache->buckets;
    size_t old_count = cache->bucket_count;
    eco_entry **buckets = calloc(2 * old_count, sizeof *buckets);
    if (!buckets) {
        return false;
    }
    cache->buckets = buckets;
    cache->bucket_count = 2 * old_count;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            eco_entry *entry = old[i];
            old[i] = entry->next_in_bucket;
            entry->next_in_bucket = NULL;
            *find_link(cache, entry->key) = entry;
        }
    }
    free(old);
    return true;
}

static eco_entry *add_entry(eco_cache *cache, eco_digest key, eco_claim claim) {
    if (cache->count >= cache->bucket_count && !grow(cache)) {
        return NULL;
    }
    eco_arena *arena = eco_arena_create();
    eco_entry *entry = arena ? ECO_TAKE(arena, eco_entry, 1) : NULL;
    if (!entry) {
        eco_arena_destroy(arena);
        return NULL;
    }
    *entry = (eco_entry){.arena = arena, .key = key, .pins = 1, .claim = claim};
    if (claim.rank > 0) {
        entry->next_claimant = cache->claimants;
        cache->claimants = entry;
    }
    eco_cache_count(cache, arena);
    *find_link(cache, key) = entry;
    cache->count++;
    return entry;
}

/* The entry that work with this claim must wait for, or NULL. */
static eco_entry *find_obstacle(const eco_cache *cache, eco_claim claim) {
    eco_entry *obstacle = NULL;
    size_t bytes = claim.bytes;
    for (eco_entry *other = cache->claimants; other; other = other->next_claimant) {
        bytes += other->claim.bytes;
        obstacle = other->claim.rank <= claim.rank ? other : obstacle;
    }
    return bytes > cache->room ? obstacle : NULL;
}

static void end_claim(eco_cache *cache, const eco_entry *entry) {
    eco_entry **link = &cache->claimants;
    while (*link != entry) {
        link = &(*link)->next_claimant;
    }
    *link = entry->next_claimant;
}

eco_entry *eco_cache_pin(eco_cache *cache, eco_digest key, eco_claim claim, bool *fresh) {
    pthread_mutex_lock(&cache->lock);
    eco_entry *entry = *find_link(cache, key);
    entry = entry ? entry : find_obstacle(cache, claim);
    *fresh = !entry;
    if (!entry) {
        entry = add_entry(cache, key, claim);
    } else if (entry->pins++ == 0) {
        leave_idle(cache, entry);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

void eco_cache_pin_again(eco_cache *cache, eco_entry *entry) {
    pthread_mutex_lock(&cache->lock);
    entry->pins++;
    pthread_mutex_unlock(&cache->lock);
}

void eco_cache_fill(eco_cache *cache, eco_entry *entry, const void *value) {
    pthread_mutex_lock(&cache->lock);
    entry->value = value;
    if (entry->claim.rank > 0) {
        end_claim(cache, entry);
    }
    if (!value) {
        withdraw(cache, entry);
    }
    pthread_mutex_unlock(&cache->lock);
    eco_pool_finish(cache->pool, &entry->done);
}

void eco_cache_unpin(eco_cache *cache, eco_entry *entry) {
    if (!entry) {
        return;
    }
    pthread_mutex_lock(&cache->lock);
    if (--entry->pins == 0 && entry->value) {
        join_idle(cache, entry);
    } else if (entry->pins == 0) {
        eco_arena_destroy(entry->arena);
    }
    evict_and_unlock(cache);
}
