/* Runs the steps that a frame needs, each once. */
#include "engine/evaluate.h"

#include "engine/call.h"
#include "engine/region.h"

ECO_KERNEL(spread_axes, (const eco_batch *batch, double *restrict x, double *restrict z),
           (batch, x, z)) {
    size_t columns = batch->columns;
    const double *column_x = batch->column_x;
    for (size_t row = 0; row < batch->rows; row++) {
        double row_z = batch->row_z[row];
        for (size_t column = 0; column < columns; column++) {
            x[row * columns + column] = column_x[column];
            z[row * columns + column] = row_z;
        }
    }
}

bool eco_frame_spell_out(eco_frame *frame) {
    eco_batch *batch = &frame->batch;
    if (batch->x) {
        return true;
    }
    double *x = ECO_TAKE(frame->worker->values, double, batch->count);
    double *z = ECO_TAKE(frame->worker->values, double, batch->count);
    if (!x || !z) {
        return eco_worker_starved(frame->worker);
    }
    spread_axes(batch, x, z);
    batch->x = x;
    batch->z = z;
    return true;
}

bool eco_frame_open(eco_frame *frame) {
    eco_worker *worker = frame->worker;
    frame->outputs = ECO_CLEAR(worker->values, void **, worker->request->plan->node_count);
    return frame->outputs || eco_worker_starved(worker);
}

static void *take_values(eco_frame *frame, const eco_version *version) {
    void *values = eco_arena_take(frame->worker->values, frame->batch.count,
                                  eco_value_size(version->layer.type));
    if (!values) {
        eco_worker_starved(frame->worker);
    }
    return values;
}

static bool read_region(eco_frame *frame, const eco_version *version, void **values) {
    *values = take_values(frame, version);
    return *values && eco_read_region(frame, version, *values);
}

/* The same pixels, with a margin around them. */
static bool widen(const eco_frame *frame, size_t margin, eco_frame *wide) {
    *wide = (eco_frame){.worker = frame->worker,
                        .pixels = frame->pixels,
                        .column = frame->column - (int64_t)margin,
                        .row = frame->row - (int64_t)margin};
    if (!eco_window_batch(frame->pixels, wide->column, wide->row, frame->batch.columns + 2 * margin,
                          frame->batch.rows + 2 * margin, frame->worker->values, &wide->batch)) {
        return eco_worker_starved(frame->worker);
    }
    return eco_frame_open(wide);
}

static bool describe_pixels(const eco_frame *frame, const eco_node *node, eco_call *call) {
    const eco_grid *pixels = frame->pixels;
    if (!pixels) {
        eco_error(frame->worker->report, node->use.place,
                  "stage \"%s\" draws on pixels, so its layers cannot be read at other positions",
                  node->use.name);
        return eco_worker_fail(frame->worker);
    }
    call->pixel_width = pixels->area.width / (double)pixels->columns;
    call->pixel_depth = pixels->area.depth / (double)pixels->rows;
    call->margin = node->margin;
    call->area = (eco_area){pixels->area.x + (double)frame->column * call->pixel_width,
                            pixels->area.z + (double)frame->row * call->pixel_depth,
                            (double)frame->batch.columns * call->pixel_width,
                            (double)frame->batch.rows * call->pixel_depth};
    return true;
}

static bool run_on_frame(eco_frame *frame, const eco_node *node, void **outputs) {
    eco_worker *worker = frame->worker;
    eco_running running;
    eco_running_begin(&running, worker, node);
    running.frame = frame;
    eco_frame wide;
    running.margined = node->margin > 0 ? &wide : frame;
    if (node->stage->kind == ECO_STAGE_DRAW && !describe_pixels(frame, node, &running.call)) {
        return false;
    }
    if (node->margin > 0 && !widen(frame, node->margin, &wide)) {
        return false;
    }
    const void **inputs = ECO_CLEAR(worker->values, const void *, node->input_count);
    if (!inputs) {
        return eco_worker_starved(worker);
    }
    for (size_t slot = 0; slot < node->output_count; slot++) {
        outputs[slot] = take_values(frame, node->outputs[slot]);
        if (!outputs[slot]) {
            return false;
        }
    }
    if (!eco_frame_spell_out(frame)) {
        return false;
    }
    running.call.batch = frame->batch;
    running.call.in = inputs;
    running.call.out = outputs;
    return eco_running_run(&running);
}

static bool run_step(eco_frame *frame, const eco_version *version, void **outputs) {
    return version->node->stage->kind == ECO_STAGE_REGION
               ? read_region(frame, version, &outputs[version->slot])
               : run_on_frame(frame, version->node, outputs);
}

const void *eco_frame_pull(eco_frame *frame, const eco_version *version) {
    const eco_node *node = version->node;
    void **outputs = frame->outputs[node->index];
    if (!outputs) {
        outputs = ECO_CLEAR(frame->worker->values, void *, node->output_count);
        if (!outputs) {
            eco_worker_starved(frame->worker);
            return NULL;
        }
    }
    bool ready = outputs[version->slot] || eco_recall_or_run(frame, version, outputs, run_step);
    frame->outputs[node->index] = ready ? outputs : NULL;
    return ready ? outputs[version->slot] : NULL;
}
