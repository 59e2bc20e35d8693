/* A trace is a run of pieces: for each query a `heading`, its replies and its two lists; an empty
 * heading; and then the outputs. */
#include "engine/retrace.h"

#include "engine/region.h"

#include <string.h>

typedef struct heading {
    size_t reply_count;
    eco_query query; /* its `lists` tell only whether there are any */
} heading;

typedef struct reply {
    int input;
    eco_digest source; /* while this is the same, there is no need to ask again */
    eco_digest answer;
} reply;

/* It lies in the worker's `values`, since a stage may rewind its scratch. */
struct eco_trace {
    eco_arena *arena;
    size_t count;
    eco_piece *pieces;
    bool *pulled; /* by input: its values at the step's own positions are in the trace */
};

/* A simulation's digest is part of its readers' recipes. */
static bool is_traced(const eco_version *source) {
    return source && !eco_is_simulated(source->node);
}

static size_t count_answers(const eco_running *running, const eco_query *query) {
    const eco_batch *own = &running->call.batch;
    size_t rim = query->asking == ECO_ASKS_EAGER ? 2 * running->call.margin : 0;
    if (query->asking == ECO_ASKS_EAGER || query->asking == ECO_ASKS_OWN) {
        return rim > 0 ? (own->columns + rim) * (own->rows + rim) : own->count;
    }
    return query->counts[0] * (query->asking == ECO_ASKS_POINTS ? 1 : query->counts[1]);
}

enum { MOST_COLUMNS = 3 + ECO_MAX_ATTRIBUTES };

/* Returns how many arrays the points have. */
static size_t list_columns(const eco_layer *layer, const eco_shapes *points, eco_piece *columns) {
    columns[0] = (eco_piece){points->x, points->count * sizeof *points->x};
    columns[1] = (eco_piece){points->z, points->count * sizeof *points->z};
    columns[2] = (eco_piece){points->height, points->count * sizeof *points->height};
    for (size_t i = 0; i < layer->attribute_count; i++) {
        columns[3 + i] = (eco_piece){points->attributes[i],
                                     points->count * eco_value_size(layer->attributes[i].type)};
    }
    return 3 + layer->attribute_count;
}

static eco_digest digest_answer(const eco_running *running, const eco_query *query, int input,
                                const void *answer) {
    const eco_layer *layer = eco_call_layer(&running->call, input);
    eco_piece columns[MOST_COLUMNS] = {
        {answer, count_answers(running, query) * eco_value_size(layer->type)}};
    size_t count = query->asking == ECO_ASKS_SHAPES ? list_columns(layer, answer, columns) : 1;
    eco_digest digest = {0};
    for (size_t i = 0; i < count; i++) {
        eco_digest_bytes(&digest, columns[i].bytes, columns[i].size);
    }
    return digest;
}

static size_t list_size(const eco_query *query, size_t axis) {
    return query->lists[axis] ? query->counts[axis] * sizeof(double) : 0;
}

/* ---- Leaving a trace ------------------------------------------------------------------------- */

/* If memory runs out, `pieces` is NULL from then on, and the trace is not kept. */
static void add_piece(eco_trace *trace, const void *bytes, size_t size) {
    if (trace->pieces || trace->count == 0) {
        trace->pieces = bytes || size == 0 ? eco_arena_grow(trace->arena, trace->pieces,
                                                            trace->count, sizeof(eco_piece))
                                           : NULL;
    }
    if (trace->pieces) {
        trace->pieces[trace->count] = (eco_piece){bytes, size};
    }
    trace->count++;
}

static void add_copy(eco_trace *trace, const void *bytes, size_t size) {
    add_piece(trace, size > 0 ? eco_arena_copy(trace->arena, bytes, size, size, 1) : NULL, size);
}

void eco_trace_query(eco_running *running, const eco_query *query, size_t count, const int *inputs,
                     const void *const *answers) {
    eco_trace *trace = running->trace;
    if (!trace) {
        return;
    }
    heading head = {0, *query};
    reply *replies = ECO_CLEAR(trace->arena, reply, count);
    if (!replies) {
        add_piece(trace, NULL, sizeof *replies);
        return;
    }
    bool own = query->asking == ECO_ASKS_OWN ||
               (query->asking == ECO_ASKS_EAGER && running->call.margin == 0);
    for (size_t i = 0; i < count; i++) {
        const eco_version *source = (const eco_version *)eco_call_layer(&running->call, inputs[i]);
        if (answers[i] && is_traced(source) && !(own && trace->pulled[inputs[i]])) {
            trace->pulled[inputs[i]] |= own;
            replies[head.reply_count++] =
                (reply){inputs[i], source->node->digest,
                        digest_answer(running, query, inputs[i], answers[i])};
        }
    }
    if (head.reply_count > 0) {
        add_copy(trace, &head, sizeof head);
        add_piece(trace, replies, head.reply_count * sizeof *replies);
        add_copy(trace, query->lists[0], list_size(query, 0));
        add_copy(trace, query->lists[1], list_size(query, 1));
    }
}

static size_t output_size(const eco_running *running, size_t slot) {
    return running->call.batch.count * eco_value_size(running->node->outputs[slot]->layer.type);
}

static void add_outputs(const eco_running *running, eco_trace *trace) {
    static const heading last = {0};
    add_piece(trace, &last, sizeof last);
    for (size_t slot = 0; slot < running->node->output_count; slot++) {
        if (running->frame) {
            add_piece(trace, running->call.out[slot], output_size(running, slot));
            continue;
        }
        const eco_shapes *points = &running->products[slot].set.shapes;
        add_piece(trace, &points->count, sizeof points->count);
        eco_piece columns[MOST_COLUMNS];
        size_t count = list_columns(&running->node->outputs[slot]->layer, points, columns);
        for (size_t i = 0; i < count; i++) {
            add_piece(trace, columns[i].bytes, columns[i].size);
        }
    }
}

static bool run_and_trace(eco_running *running, eco_recent *recent, eco_digest key) {
    eco_worker *worker = running->worker;
    const eco_node *node = running->node;
    eco_trace trace = {worker->values,
                       .pulled = ECO_CLEAR(worker->values, bool, node->input_count)};
    if (!trace.pulled) {
        return eco_worker_starved(worker);
    }
    running->trace = &trace;
    for (int i = 0; i < (int)node->input_count; i++) {
        eco_trace_query(running, &(eco_query){ECO_ASKS_EAGER}, 1, &i, &running->call.in[i]);
    }
    uint64_t start = eco_nanoseconds() - worker->spared;
    bool sound = node->stage->run(&running->call, node->state);
    uint64_t own = eco_nanoseconds() - worker->spared - start;
    running->trace = NULL;
    /* What a failed run wrote, or one that is about to be refused, must not come back. */
    sound = sound && eco_running_check(running);
    if (sound) {
        add_outputs(running, &trace);
    }
    if (sound && trace.pieces) {
        eco_recent_offer(recent, key, trace.pieces, trace.count, own, worker->values);
    }
    return sound;
}

/* ---- Following one --------------------------------------------------------------------------- */

static const void *next_piece(const char **at, size_t size) {
    const char *piece = *at;
    *at += eco_piece_room(size);
    return piece;
}

/* False if the request fails. Only samples ask about more than one input. */
static bool ask(eco_call *call, const eco_query *query, size_t count, const int *inputs,
                const void **answers) {
    const size_t *counts = query->counts;
    const void *const *lists = query->lists;
    eco_batch batch = query->asking == ECO_ASKS_POINTS
                          ? eco_batch_points(counts[0], lists[0], lists[1])
                          : eco_batch_grid(counts[0], lists[0], counts[1], lists[1]);
    switch (query->asking) {
    case ECO_ASKS_EAGER:
        answers[0] = eco_running_pull((eco_running *)call, (size_t)inputs[0]);
        break;
    case ECO_ASKS_OWN:
        answers[0] = eco_call_input(call, inputs[0]);
        break;
    case ECO_ASKS_POINTS:
    case ECO_ASKS_CROSS:
        return eco_call_sample(call, &batch, count, inputs, answers);
    case ECO_ASKS_PIXELS:
        return eco_call_sample_grid(call, &(eco_grid){query->area, counts[0], counts[1]}, count,
                                    inputs, answers);
    case ECO_ASKS_LATTICE:
        answers[0] = eco_call_lattice(call, inputs[0],
                                      &(eco_lattice){query->area.width, query->area.depth,
                                                     counts[0], lists[0], counts[1], lists[1]});
        break;
    case ECO_ASKS_SHAPES:
        answers[0] = eco_call_shapes(call, inputs[0], query->area);
        break;
    }
    return answers[0] != NULL;
}

static bool answers_hold(eco_running *running, const eco_query *query, const reply *replies,
                         size_t count) {
    eco_arena *scratch = running->call.scratch;
    int *inputs = ECO_TAKE(scratch, int, count);
    eco_digest *expected = ECO_TAKE(scratch, eco_digest, count);
    const void **answers = ECO_TAKE(scratch, const void *, count);
    if (!inputs || !expected || !answers) {
        return eco_worker_starved(running->worker);
    }
    size_t edited = 0;
    for (size_t i = 0; i < count; i++) {
        inputs[edited] = replies[i].input;
        expected[edited] = replies[i].answer;
        edited += !eco_digest_equal(running->node->inputs[replies[i].input].source->node->digest,
                                    replies[i].source);
    }
    bool same = edited == 0 || ask(&running->call, query, edited, inputs, answers);
    for (size_t i = 0; same && i < edited; i++) {
        same = eco_digest_equal(digest_answer(running, query, inputs[i], answers[i]), expected[i]);
    }
    return same;
}

/* It stops at the first answer that differs, so it asks nothing that the stage would not. Returns
 * where the outputs start, or NULL. */
static const char *follow(eco_running *running, const char *at) {
    for (;;) {
        const heading *head = next_piece(&at, sizeof *head);
        if (head->reply_count == 0) {
            return at;
        }
        const reply *replies = next_piece(&at, head->reply_count * sizeof *replies);
        eco_query query = head->query;
        query.lists[0] = next_piece(&at, list_size(&head->query, 0));
        query.lists[1] = next_piece(&at, list_size(&head->query, 1));
        eco_mark mark = eco_arena_mark(running->call.scratch);
        bool same = answers_hold(running, &query, replies, head->reply_count);
        eco_arena_rewind(running->call.scratch, mark);
        if (!same) {
            return NULL;
        }
    }
}

static bool restore_outputs(eco_running *running, const char *at) {
    for (size_t slot = 0; slot < running->node->output_count; slot++) {
        if (running->frame) {
            size_t size = output_size(running, slot);
            memcpy(running->call.out[slot], next_piece(&at, size), size);
            continue;
        }
        const size_t *vertices = next_piece(&at, sizeof *vertices);
        const eco_shapes *points = eco_call_emit(&running->call, (int)slot, *vertices, 0);
        if (!points) {
            return false;
        }
        eco_piece columns[MOST_COLUMNS];
        size_t count = list_columns(&running->node->outputs[slot]->layer, points, columns);
        for (size_t i = 0; i < count; i++) {
            memcpy((void *)columns[i].bytes, next_piece(&at, columns[i].size), columns[i].size);
        }
    }
    return true;
}

bool eco_retrace_or_run(eco_running *running) {
    const eco_node *node = running->node;
    eco_recent *recent = eco_recent_of(running->worker, running->frame);
    bool reads = false;
    for (size_t i = 0; recent && i < node->input_count; i++) {
        reads |= is_traced(node->inputs[i].source);
    }
    if (!reads || !(running->frame || node->stage->kind == ECO_STAGE_FEATURE)) {
        return eco_running_gather(running) && node->stage->run(&running->call, node->state) &&
               eco_running_check(running);
    }
    eco_digest key = node->recipe;
    eco_digest_bytes(&key, &running->call.area, sizeof running->call.area);
    if (running->frame) {
        eco_digest_add(&key, eco_frame_digest(running->frame, node));
    }
    const char *trace = eco_recent_recall(recent, key, running->call.scratch);
    const char *outputs = trace ? follow(running, trace) : NULL;
    if (outputs) {
        return restore_outputs(running, outputs);
    }
    return !running->worker->request->failed && eco_running_gather(running) &&
           run_and_trace(running, recent, key);
}
