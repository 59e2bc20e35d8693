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
    size_t size;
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

eco_recent *eco_recent_of(const eco_worker *worker, const eco_frame *frame) {
    /* What a simulation reads is asked for once, and in an endless world depends on its region. */
    bool simulated = worker->home || (frame && frame->middles.mesh);
    return simulated ? NULL : worker->request->world->commons->recent;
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

static size_t room_of(const eco_piece *pieces, size_t count) {
    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        room += eco_piece_room(pieces[i].size);
    }
    return room;
}

/* Under the lock. */
static void append(eco_recent *recent, eco_digest key, const eco_piece *pieces, size_t count) {
    size_t size = room_of(pieces, count);
    size_t left = recent->size - recent->written % recent->size;
    recent->written += left < size ? left : 0;
    *find_note(recent, key) = (note){key, recent->written, size};
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].size > 0) {
            memcpy(recent->ring + recent->written % recent->size, pieces[i].bytes, pieces[i].size);
        }
        recent->written += eco_piece_room(pieces[i].size);
    }
}

bool eco_recent_offer(eco_recent *recent, eco_digest key, const eco_piece *pieces, size_t count,
                      uint64_t nanoseconds) {
    size_t size = room_of(pieces, count);
    if (nanoseconds <= LEAST_NANOSECONDS + size || size > recent->size) {
        return false;
    }
    pthread_mutex_lock(&recent->lock);
    append(recent, key, pieces, count);
    pthread_mutex_unlock(&recent->lock);
    return true;
}

const char *eco_recent_recall(eco_recent *recent, eco_digest key, eco_arena *arena) {
    pthread_mutex_lock(&recent->lock);
    note found = *find_note(recent, key);
    uint64_t age = recent->written - found.start;
    const char *copy = NULL;
    if (eco_digest_equal(found.key, key) && age <= recent->size) {
        copy = eco_arena_copy(arena, recent->ring + found.start % recent->size, found.size,
                              found.size, 1);
    }
    /* What edit after edit reads must outlast what each of them writes. */
    if (copy && age > recent->size / 2) {
        append(recent, key, &(eco_piece){copy, found.size}, 1);
    }
    pthread_mutex_unlock(&recent->lock);
    return copy;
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

eco_digest eco_frame_digest(eco_frame *frame, const eco_node *node) {
    if (eco_digest_equal(frame->positions, (eco_digest){0})) {
        frame->positions = digest_positions(&frame->batch);
    }
    eco_digest digest = frame->positions;
    const eco_grid *pixels = frame->pixels;
    if (node->outputs[0]->layer.drawn && pixels) {
        eco_digest_number(&digest, pixels->area.width / (double)pixels->columns);
        eco_digest_number(&digest, pixels->area.depth / (double)pixels->rows);
    }
    return digest;
}

bool eco_recall_or_run(eco_frame *frame, const eco_version *version, void **outputs,
                       eco_step_runner *run) {
    eco_worker *worker = frame->worker;
    eco_recent *recent = eco_recent_of(worker, frame);
    if (!recent) {
        return run(frame, version, outputs);
    }
    /* A region's outputs are read one at a time, and any other step's are made together. */
    const eco_node *node = version->node;
    bool alone = node->stage->kind == ECO_STAGE_REGION;
    size_t first = alone ? version->slot : 0;
    size_t count = alone ? 1 : node->output_count;
    eco_piece *pieces = ECO_TAKE(worker->values, eco_piece, count);
    if (!pieces) {
        return eco_worker_starved(worker);
    }
    eco_digest key = node->digest;
    eco_digest_add(&key, eco_frame_digest(frame, node));
    eco_digest_add(&key, (eco_digest){first, alone ? version->reading : 0});
    uint64_t start = eco_nanoseconds();
    uint64_t spared = worker->spared;
    const char *recalled = eco_recent_recall(recent, key, worker->values);
    if (!recalled && !run(frame, version, outputs)) {
        return false;
    }
    for (size_t i = 0, offset = 0; i < count; offset += eco_piece_room(pieces[i++].size)) {
        outputs[first + i] = recalled ? (void *)(recalled + offset) : outputs[first + i];
        pieces[i] =
            (eco_piece){outputs[first + i],
                        frame->batch.count * eco_value_size(node->outputs[first + i]->layer.type)};
    }
    /* The time of steps above that were kept will not be spent again, and so does not count. */
    uint64_t own = eco_nanoseconds() - start - (worker->spared - spared);
    if (recalled || eco_recent_offer(recent, key, pieces, count, own)) {
        worker->spared = spared + eco_nanoseconds() - start;
    }
    return true;
}
