/* A large piece is kept under the digest of its bytes, so it is written once however many steps,
 * traces and edits give it. A record lists the pieces of one key, and holds the small ones. What is
 * kept depends on timings, but never what a value is. */
#include "engine/recent.h"

#include "engine/evaluate.h"
#include "engine/stash.h"

#include <string.h>

enum {
    /* Values are kept if they took longer than this, and a nanosecond more for each byte: several
     * times what keeping them takes. */
    LEAST_NANOSECONDS = 1000,
    LARGE_PIECE = 512,   /* bytes */
    USUAL_RECORD = 1024, /* words */
};

struct eco_recent {
    eco_arena *arena;
    size_t size;
    eco_stash *stash;
};

eco_recent *eco_recent_create(eco_cache *cache, size_t bytes) {
    eco_arena *arena = eco_arena_create();
    if (!arena) {
        return NULL;
    }
    eco_cache_count(cache, arena);
    eco_recent *recent = ECO_TAKE(arena, eco_recent, 1);
    eco_stash *stash = eco_stash_create(bytes, arena);
    if (!recent || !stash) {
        eco_arena_destroy(arena);
        return NULL;
    }
    *recent = (eco_recent){arena, bytes, stash};
    return recent;
}

size_t eco_recent_size(const eco_recent *recent) {
    return recent->size;
}

void eco_recent_ready(eco_recent *recent) {
    eco_stash_ready(recent->stash);
}

void eco_recent_destroy(eco_recent *recent) {
    if (recent) {
        eco_arena_destroy(recent->arena);
    }
}

eco_recent *eco_recent_of(const eco_worker *worker, const eco_frame *frame) {
    /* What a simulation reads is asked for once, and in an endless world depends on its region. */
    bool simulated = worker->home || (frame && frame->middles.mesh);
    return simulated ? NULL : worker->request->world->commons->recent;
}

/* A record is words: the room of all its pieces, and then for each its size, and its bytes or their
 * digest. */
static size_t words_of(size_t piece_size) {
    return 1 + (piece_size < LARGE_PIECE ? eco_piece_room(piece_size) : sizeof(eco_digest)) /
                   sizeof(uint64_t);
}

bool eco_recent_offer(eco_recent *recent, eco_digest key, const eco_piece *pieces, size_t count,
                      uint64_t nanoseconds, eco_arena *scratch) {
    size_t room = 0;
    size_t words = 1;
    for (size_t i = 0; i < count; i++) {
        room += eco_piece_room(pieces[i].size);
        words += words_of(pieces[i].size);
    }
    bool worthy = nanoseconds > LEAST_NANOSECONDS + room;
    uint64_t *record = worthy ? ECO_CLEAR(scratch, uint64_t, words) : NULL;
    if (!record) {
        return false;
    }
    record[0] = room;
    uint64_t *at = record + 1;
    for (const eco_piece *piece = pieces; piece < pieces + count; piece++) {
        at[0] = piece->size;
        if (piece->size >= LARGE_PIECE) {
            eco_digest content = {0};
            eco_digest_bytes(&content, piece->bytes, piece->size);
            eco_stash_share(recent->stash, content, piece->bytes, piece->size);
            memcpy(at + 1, &content, sizeof content);
        } else if (piece->size > 0) {
            memcpy(at + 1, piece->bytes, piece->size);
        }
        at += words_of(piece->size);
    }
    eco_stash_put(recent->stash, key, record, words * sizeof *record);
    return true;
}

const char *eco_recent_recall(eco_recent *recent, eco_digest key, eco_arena *arena) {
    uint64_t usual[USUAL_RECORD];
    uint64_t *record = usual;
    size_t room = sizeof usual;
    size_t size = eco_stash_get(recent->stash, key, record, room);
    if (size > room) {
        room = size;
        record = eco_arena_take(arena, room, 1);
        size = record ? eco_stash_get(recent->stash, key, record, room) : 0;
    }
    char *copy = size > 0 && size <= room ? ECO_TAKE(arena, char, record[0]) : NULL;
    char *to = copy;
    for (size_t at = 1; copy && at < size / sizeof *record; at += words_of(record[at])) {
        size_t piece = record[at];
        if (piece < LARGE_PIECE) {
            memcpy(to, record + at + 1, piece);
        } else if (eco_stash_get(recent->stash, (eco_digest){record[at + 1], record[at + 2]}, to,
                                 piece) != piece) {
            return NULL;
        }
        to += eco_piece_room(piece);
    }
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
    if (recalled || eco_recent_offer(recent, key, pieces, count, own, worker->values)) {
        worker->spared = spared + eco_nanoseconds() - start;
    }
    return true;
}
