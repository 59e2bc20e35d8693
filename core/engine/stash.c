/* Each lane is a ring of bytes, with an index of where each key's start. */
#include "engine/stash.h"

#include <ecotone/maths.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    /* Keys are dealt to lanes of at least this size, so that threads seldom want the same lock. */
    LANE_BYTES = 32 << 20,
    MOST_LANES = 16,
    /* A lane's index has a bucket for so many of its bytes. */
    BUCKET_BYTES = 8192,
    BUCKET_NOTES = 8,
    /* One part in so many of a lane is kept ready: more than an edit to all of a window writes. */
    READY_PARTS = 5,
    LARGEST_PAGE = 64 << 10,
};

typedef struct note {
    eco_digest key;
    uint64_t start; /* in all the bytes that the lane was ever given */
    size_t size;
} note;

typedef struct lane {
    pthread_mutex_t lock;
    char *bytes;
    size_t size;
    uint64_t written; /* starts beyond `size`, so that an empty note is out of date */
    size_t bucket_count;
    note *notes;
} lane;

struct eco_stash {
    size_t lane_count;
    lane lanes[MOST_LANES];
};

eco_stash *eco_stash_create(size_t bytes, eco_arena *arena) {
    size_t count = bytes < LANE_BYTES ? 1 : eco_min_size(bytes / LANE_BYTES, MOST_LANES);
    size_t size = bytes / count;
    size_t buckets = size / BUCKET_BYTES + 1;
    eco_stash *stash = ECO_TAKE(arena, eco_stash, 1);
    note *notes = ECO_CLEAR(arena, note, count * buckets * BUCKET_NOTES);
    char *room = ECO_TAKE(arena, char, bytes);
    if (!stash || !notes || !room) {
        return NULL;
    }
    stash->lane_count = count;
    for (size_t i = 0; i < count; i++) {
        stash->lanes[i] =
            (lane){PTHREAD_MUTEX_INITIALIZER, room + i * size, size,
                   2 * (uint64_t)size,        buckets,         notes + i * buckets * BUCKET_NOTES};
    }
    return stash;
}

void eco_stash_ready(eco_stash *stash) {
    for (lane *own = stash->lanes; own < stash->lanes + stash->lane_count; own++) {
        pthread_mutex_lock(&own->lock);
        size_t start = own->written % own->size;
        pthread_mutex_unlock(&own->lock);
        size_t end = eco_min_size(start + own->size / READY_PARTS, own->size);
        start += -(uintptr_t)(own->bytes + start) % LARGEST_PAGE;
        if (start < end) {
            (void)madvise(own->bytes + start, end - start, MADV_POPULATE_WRITE);
        }
    }
}

static lane *lock_lane(eco_stash *stash, eco_digest key) {
    lane *own = &stash->lanes[key.high % stash->lane_count];
    pthread_mutex_lock(&own->lock);
    return own;
}

/* The note of that key, or else the oldest in its bucket. */
static note *find_note(const lane *own, eco_digest key) {
    note *bucket = &own->notes[key.low % own->bucket_count * BUCKET_NOTES];
    note *oldest = bucket;
    for (note *at = bucket; at < bucket + BUCKET_NOTES; at++) {
        if (eco_digest_equal(at->key, key)) {
            return at;
        }
        oldest = at->start < oldest->start ? at : oldest;
    }
    return oldest;
}

static void append(lane *own, eco_digest key, const void *bytes, size_t size) {
    if (size <= own->size) {
        size_t left = own->size - own->written % own->size;
        own->written += left < size ? left : 0;
        *find_note(own, key) = (note){key, own->written, size};
        memcpy(own->bytes + own->written % own->size, bytes, size);
        own->written += size;
    }
}

/* What edit after edit reads must outlast what each of them writes. */
static bool is_ageing(const lane *own, const note *found) {
    return own->written - found->start > own->size / 2;
}

void eco_stash_put(eco_stash *stash, eco_digest key, const void *bytes, size_t size) {
    lane *own = lock_lane(stash, key);
    append(own, key, bytes, size);
    pthread_mutex_unlock(&own->lock);
}

void eco_stash_share(eco_stash *stash, eco_digest key, const void *bytes, size_t size) {
    lane *own = lock_lane(stash, key);
    const note *found = find_note(own, key);
    if (!eco_digest_equal(found->key, key) || is_ageing(own, found)) {
        append(own, key, bytes, size);
    }
    pthread_mutex_unlock(&own->lock);
}

size_t eco_stash_get(eco_stash *stash, eco_digest key, void *bytes, size_t room) {
    lane *own = lock_lane(stash, key);
    const note *found = find_note(own, key);
    bool kept = eco_digest_equal(found->key, key) && own->written - found->start <= own->size;
    size_t size = kept ? found->size : 0;
    if (size > 0 && size <= room) {
        memcpy(bytes, own->bytes + found->start % own->size, size);
        if (is_ageing(own, found)) {
            append(own, key, bytes, size);
        }
    }
    pthread_mutex_unlock(&own->lock);
    return size;
}
