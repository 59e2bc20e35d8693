/* The values lie in one ring, where the newest overwrite the oldest: nothing is allocated for them,
 * and the memory stays level. What is kept depends on timings, but never what a value is. */
#include "engine/recent.h"

#include "engine/evaluate.h"

#include <string.h>

enum {
    /* Values are kept if they took longer than this, and a nanosecond more for each byte: several
     * times what keeping them takes. */
    LEAST_NANOSECONDS = 1000,
    /* The index has a bucket for so many bytes of the ring. */
    BUCKET_BYTES = 8192,
    BUCKET_NOTES = 4,
};

typedef struct note {
    eco_digest key;
    uint64_t start; /* in all the bytes that were ever written */
} note;

struct eco_recent {
    eco_arena *arena;
    pthread_mutex_t lock;
    char *ring;
    size_t size;
    uint64_t written; /* starts beyond `size`, so that an empty note is out of date */
    size_t bucket_count;
    note *notes;
};

eco_recent *eco_recent_create(eco_cache *cache, size_t bytes) {
    eco_arena *arena = eco_arena_create();
    if (!arena) {
        return NULL;
    }
    eco_cache_count(cache, arena);
    size_t buckets = bytes / BUCKET_BYTES + 1;
    eco_recent *recent = ECO_TAKE(arena, eco_recent, 1);
    note *notes = ECO_CLEAR(arena, note, buckets * BUCKET_NOTES);
    char *ring = ECO_TAKE(arena, char, bytes);
    if (!recent || !notes || !ring) {
        eco_arena_destroy(arena);
        return NULL;
    }
    *recent = (eco_recent){
        arena, PTHREAD_MUTEX_INITIALIZER, ring, bytes, 2 * (uint64_t)bytes, buckets, notes};
    return recent;
}

size_t eco_recent_size(const eco_recent *recent) {
    return recent->size;
}

void eco_recent_destroy(eco_recent *recent) {
    if (recent) {
        pthread_mutex_destroy(&recent->lock);
        eco_arena_destroy(recent->arena);
    }
}

/* Some outputs of a step, which are kept and recalled together. */
typedef struct parcel {
    eco_digest key;
    const eco_node *node;
    size_t first;
    size_t end;
    size_t positions;
    size_t bytes;
} parcel;

static size_t bytes_of(const parcel *values, size_t slot) {
    return values->positions * eco_value_size(values->node->outputs[slot]->layer.type);
}

static eco_digest digest_positions(const eco_batch *batch) {
    bool grid = batch->columns > 0;
    eco_digest digest = {grid};
    eco_digest_bytes(&digest, grid ? batch->column_x : batch->x,
                     (grid ? batch->columns : batch->count) * sizeof(double));
    eco_digest_bytes(&digest, grid ? batch->row_z : batch->z,
                     (grid ? batch->rows : batch->count) * sizeof(double));
    return digest;
}

static parcel parcel_of(eco_frame *frame, const eco_version *version) {
    const eco_node *node = version->node;
    if (eco_digest_equal(frame->positions, (eco_digest){0})) {
        frame->positions = digest_positions(&frame->batch);
    }
    bool alone = node->stage->kind == ECO_STAGE_REGION;
    parcel values = {node->digest, node, alone ? version->slot : 0,
                     alone ? version->slot + 1 : node->output_count, frame->batch.count};
    eco_digest_add(&values.key, frame->positions);
    eco_digest_add(&values.key, (eco_digest){values.first, alone ? version->reading : 0});
    const eco_grid *pixels = frame->pixels;
    if (version->layer.drawn && pixels) {
        eco_digest_number(&values.key, pixels->area.width / (double)pixels->columns);
        eco_digest_number(&values.key, pixels->area.depth / (double)pixels->rows);
    }
    for (size_t slot = values.first; slot < values.end; slot++) {
        values.bytes += bytes_of(&values, slot);
    }
    return values;
}

/* The note of that key, or else the oldest in its bucket. */
static note *find_note(const eco_recent *recent, eco_digest key) {
    note *bucket = &recent->notes[key.low % recent->bucket_count * BUCKET_NOTES];
    note *oldest = bucket;
    for (note *at = bucket; at < bucket + BUCKET_NOTES; at++) {
        if (eco_digest_equal(at->key, key)) {
            return at;
        }
        oldest = at->start < oldest->start ? at : oldest;
    }
    return oldest;
}

/* Under the lock. */
static void append(eco_recent *recent, const parcel *values, void *const *outputs) {
    size_t left = recent->size - recent->written % recent->size;
    recent->written += left < values->bytes ? left : 0;
    *find_note(recent, values->key) = (note){values->key, recent->written};
    for (size_t slot = values->first; slot < values->end; slot++) {
        size_t bytes = bytes_of(values, slot);
        memcpy(recent->ring + recent->written % recent->size, outputs[slot], bytes);
        recent->written += bytes;
    }
}

/* If memory runs out it recalls nothing, and the step finds that for itself. */
static bool recall(eco_recent *recent, const parcel *values, eco_arena *arena, void **outputs) {
    pthread_mutex_lock(&recent->lock);
    const note *found = find_note(recent, values->key);
    uint64_t age = recent->written - found->start;
    bool here = eco_digest_equal(found->key, values->key) && age <= recent->size;
    const char *from = recent->ring + found->start % recent->size;
    for (size_t slot = values->first; here && slot < values->end; slot++) {
        size_t bytes = bytes_of(values, slot);
        outputs[slot] = eco_arena_copy(arena, from, bytes, bytes, 1);
        here = outputs[slot] != NULL;
        from += bytes;
    }
    /* What edit after edit reads must outlast what each of them writes. */
    if (here && age > recent->size / 2) {
        append(recent, values, outputs);
    }
    pthread_mutex_unlock(&recent->lock);
    return here;
}

bool eco_recall_or_run(eco_frame *frame, const eco_version *version, void **outputs,
                       eco_step_runner *run) {
    eco_worker *worker = frame->worker;
    eco_recent *recent = worker->request->world->commons->recent;
    /* What a simulation reads is asked for once, and in an endless world depends on its region. */
    if (!recent || worker->home || frame->middles.mesh) {
        return run(frame, version, outputs);
    }
    parcel values = parcel_of(frame, version);
    uint64_t start = eco_nanoseconds();
    uint64_t spared = worker->spared;
    bool kept = recall(recent, &values, worker->values, outputs);
    if (!kept && !run(frame, version, outputs)) {
        return false;
    }
    /* The time of steps above that were kept will not be spent again, and so does not count. */
    uint64_t own = eco_nanoseconds() - start - (worker->spared - spared);
    if (!kept && own > LEAST_NANOSECONDS + values.bytes && values.bytes <= recent->size) {
        pthread_mutex_lock(&recent->lock);
        append(recent, &values, outputs);
        pthread_mutex_unlock(&recent->lock);
        kept = true;
    }
    if (kept) {
        worker->spared = spared + eco_nanoseconds() - start;
    }
    return true;
}
