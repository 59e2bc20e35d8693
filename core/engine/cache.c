#include "engine/cache.h"

#include <pthread.h>
#include <stdlib.h>

enum { FIRST_BUCKETS = 256 };

struct eco_cache {
    pthread_mutex_t lock;
    eco_pool *pool;
    size_t budget;
    size_t size;
    size_t count;
    size_t bucket_count; /* a power of two */
    eco_entry **buckets;
    eco_entry idle; /* heads the ring of entries with no pins: its `newer` is the oldest */
};

eco_cache *eco_cache_create(eco_pool *pool, size_t budget) {
    eco_cache *cache = malloc(sizeof *cache);
    eco_entry **buckets = calloc(FIRST_BUCKETS, sizeof *buckets);
    if (!cache || !buckets) {
        free(cache);
        free(buckets);
        return NULL;
    }
    *cache = (eco_cache){.pool = pool,
                         .budget = budget,
                         .bucket_count = FIRST_BUCKETS,
                         .buckets = buckets,
                         .idle = {.older = &cache->idle, .newer = &cache->idle}};
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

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

static void leave_idle(eco_entry *entry) {
    entry->older->newer = entry->newer;
    entry->newer->older = entry->older;
}

static void evict(eco_cache *cache, size_t budget) {
    while (cache->size > budget && cache->idle.newer != &cache->idle) {
        eco_entry *oldest = cache->idle.newer;
        leave_idle(oldest);
        withdraw(cache, oldest);
        cache->size -= eco_arena_size(oldest->arena);
        eco_arena_destroy(oldest->arena);
    }
}

void eco_cache_destroy(eco_cache *cache) {
    if (cache) {
        evict(cache, 0);
        pthread_mutex_destroy(&cache->lock);
        free(cache->buckets);
        free(cache);
    }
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

static eco_entry *add_entry(eco_cache *cache, eco_digest key) {
    if (cache->count >= cache->bucket_count && !grow(cache)) {
        return NULL;
    }
    eco_arena *arena = eco_arena_create();
    eco_entry *entry = arena ? ECO_TAKE(arena, eco_entry, 1) : NULL;
    if (!entry) {
        eco_arena_destroy(arena);
        return NULL;
    }
    *entry = (eco_entry){.arena = arena, .key = key, .pins = 1};
    *find_link(cache, key) = entry;
    cache->count++;
    return entry;
}

eco_entry *eco_cache_pin(eco_cache *cache, eco_digest key, bool *fresh) {
    pthread_mutex_lock(&cache->lock);
    eco_entry *entry = *find_link(cache, key);
    *fresh = !entry;
    if (!entry) {
        entry = add_entry(cache, key);
    } else if (entry->pins++ == 0) {
        leave_idle(entry);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

void eco_cache_fill(eco_cache *cache, eco_entry *entry, const void *value) {
    pthread_mutex_lock(&cache->lock);
    entry->value = value;
    if (value) {
        cache->size += eco_arena_size(entry->arena);
        evict(cache, cache->budget);
    } else {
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
        entry->newer = &cache->idle;
        entry->older = cache->idle.older;
        entry->older->newer = entry;
        cache->idle.older = entry;
        evict(cache, cache->budget);
    } else if (entry->pins == 0) {
        eco_arena_destroy(entry->arena);
    }
    pthread_mutex_unlock(&cache->lock);
}
