#include "engine/call.h"

#include "engine/retrace.h"

static void run_stage_loop(const eco_parallel *self, size_t count, eco_task *task, void *context) {
    const eco_running *running =
        (const eco_running *)((const char *)self - offsetof(eco_running, parallel));
    eco_worker_plain_loop(running->worker, count, task, context);
}

void eco_running_begin(eco_running *running, eco_worker *worker, const eco_node *node) {
    int threads = eco_pool_parallel(worker->request->world->pool)->threads;
    *running = (eco_running){.call = {.with = node->use.with,
                                      .stream = node->stream,
                                      .scratch = worker->scratch,
                                      .parallel = &running->parallel,
                                      .report = worker->report,
                                      .place = node->use.place},
                             .parallel = {run_stage_loop, threads},
                             .worker = worker,
                             .node = node};
}

/* Turns what a stage's callback returned into the request's success or failure. */
static bool conclude(const eco_running *running, bool succeeded) {
    eco_worker *worker = running->worker;
    if (eco_arena_failed(worker->scratch) || (running->keep && eco_arena_failed(running->keep))) {
        return eco_worker_starved(worker);
    }
    if (!succeeded && eco_report_errors(worker->report) == 0) {
        eco_error(worker->report, running->call.place, "stage \"%s\" failed, and gave no reason",
                  running->node->use.name);
    }
    return (eco_report_errors(worker->report) == 0 || eco_worker_fail(worker)) &&
           !worker->request->failed;
}

const void *eco_running_pull(eco_running *running, size_t input) {
    const void **inputs = (const void **)running->call.in;
    return inputs[input] = eco_frame_pull(running->margined, running->node->inputs[input].source);
}

bool eco_running_gather(eco_running *running) {
    for (size_t i = 0; running->frame && i < running->node->input_count; i++) {
        if (eco_input_is_eager(&running->node->inputs[i]) && !eco_running_pull(running, i)) {
            return false;
        }
    }
    return true;
}

bool eco_running_check(const eco_running *running) {
    return conclude(running, true) &&
           (eco_check_outputs(running) || eco_worker_fail(running->worker));
}

bool eco_running_run(eco_running *running) {
    eco_worker *worker = running->worker;
    const eco_node *node = running->node;
    eco_mark mark = eco_arena_mark(worker->scratch);
    const eco_node *charged = eco_worker_charge(worker, node);
    bool sound = conclude(running, eco_retrace_or_run(running));
    eco_worker_charge(worker, charged);
    eco_arena_rewind(worker->scratch, mark);
    return sound;
}

bool eco_running_explain(eco_running *running) {
    const eco_node *node = running->node;
    eco_mark mark = eco_arena_mark(running->worker->scratch);
    bool sound = conclude(running, node->stage->explain(&running->call, node->state));
    eco_arena_rewind(running->worker->scratch, mark);
    return sound;
}

void *eco_running_misuse(eco_running *running, const char *what) {
    eco_error(running->call.report, running->call.place, "stage \"%s\" %s", running->node->use.name,
              what);
    eco_worker_fail(running->worker);
    return NULL;
}

const eco_layer *eco_call_layer(const eco_call *call, int input) {
    const eco_node *node = ((const eco_running *)call)->node;
    bool known = input >= 0 && (size_t)input < node->input_count;
    return known ? (const eco_layer *)node->inputs[input].source : NULL;
}

const eco_layer *eco_running_written(const eco_running *running, int output) {
    bool known = running->products && output >= 0 && (size_t)output < running->node->output_count;
    return known ? &running->node->outputs[output]->layer : NULL;
}

const eco_version *eco_running_source(eco_running *running, int input) {
    const eco_layer *layer = eco_call_layer(&running->call, input);
    return layer ? (const eco_version *)layer
                 : eco_running_misuse(running, "read an input that it does not have");
}

const eco_version *eco_running_values(eco_running *running, int input) {
    const eco_version *source = eco_running_source(running, input);
    if (source && eco_value_size(source->layer.type) == 0) {
        return eco_running_misuse(running,
                                  "asked for the value at a position of a layer that has none");
    }
    return source;
}

const void *eco_call_input(eco_call *call, int input) {
    eco_running *running = (eco_running *)call;
    if (!running->frame) {
        return eco_running_misuse(running, "has no positions of its own to read an input at");
    }
    const eco_version *source = eco_running_values(running, input);
    const void *values = source ? eco_frame_pull(running->frame, source) : NULL;
    eco_trace_query(running, &(eco_query){ECO_ASKS_OWN}, 1, &input, &values);
    return values;
}

static eco_query query_of(const eco_batch *batch, const eco_grid *pixels) {
    if (pixels) {
        return (eco_query){ECO_ASKS_PIXELS, pixels->area, {pixels->columns, pixels->rows}};
    }
    if (batch->columns > 0) {
        return (eco_query){ECO_ASKS_CROSS,
                           .counts = {batch->columns, batch->rows},
                           {batch->column_x, batch->row_z}};
    }
    return (eco_query){
        ECO_ASKS_POINTS, .counts = {batch->count, batch->count}, {batch->x, batch->z}};
}

static bool sample(eco_call *call, const eco_batch *batch, const eco_grid *pixels,
                   eco_middles middles, size_t count, const int *inputs, const void **values) {
    eco_running *running = (eco_running *)call;
    const eco_version **versions = ECO_TAKE(call->scratch, const eco_version *, count);
    void **arrays = ECO_TAKE(call->scratch, void *, count);
    if (!versions || !arrays) {
        return eco_worker_starved(running->worker);
    }
    eco_demand demand = {0, versions, arrays, running->node->rank, .middles = middles};
    for (size_t i = 0; i < count; i++) {
        const eco_layer *layer = eco_call_layer(call, inputs[i]);
        values[i] = NULL;
        if (layer) {
            if (!eco_running_values(running, inputs[i])) {
                return false;
            }
            versions[demand.count] = (const eco_version *)layer;
            values[i] = arrays[demand.count++] =
                eco_arena_take(call->scratch, batch->count, eco_value_size(layer->type));
            if (!values[i]) {
                return eco_worker_starved(running->worker);
            }
        }
    }
    if (!eco_evaluate(running->worker, &demand, batch, pixels)) {
        return false;
    }
    eco_query query = query_of(batch, pixels);
    eco_trace_query(running, &query, count, inputs, values);
    return true;
}

bool eco_call_sample(eco_call *call, const eco_batch *batch, size_t count, const int *inputs,
                     const void **values) {
    return sample(call, batch, NULL, (eco_middles){0}, count, inputs, values);
}

bool eco_call_sample_grid(eco_call *call, const eco_grid *grid, size_t count, const int *inputs,
                          const void **values) {
    eco_batch cells;
    return eco_check_grid(grid, call->report) && eco_grid_batch(grid, call->scratch, &cells) &&
           sample(call, &cells, grid, (eco_middles){0}, count, inputs, values);
}

bool eco_call_sample_faces(eco_call *call, size_t face_count, const uint32_t *faces, size_t count,
                           const int *inputs, const void **values) {
    eco_running *running = (eco_running *)call;
    if (!call->mesh) {
        return eco_running_misuse(running, "does not run on a mesh, and has no faces");
    }
    const eco_mesh *mesh = &call->mesh->mesh;
    double *x = ECO_TAKE(call->scratch, double, face_count);
    double *z = ECO_TAKE(call->scratch, double, face_count);
    if (!x || !z) {
        return eco_worker_starved(running->worker);
    }
    for (size_t i = 0; i < face_count; i++) {
        const uint32_t *own = mesh->corners + 3 * (size_t)faces[i];
        x[i] = (mesh->sites.x[own[0]] + mesh->sites.x[own[1]] + mesh->sites.x[own[2]]) / 3;
        z[i] = (mesh->sites.z[own[0]] + mesh->sites.z[own[1]] + mesh->sites.z[own[2]]) / 3;
    }
    eco_batch batch = eco_batch_points(face_count, x, z);
    return sample(call, &batch, NULL, (eco_middles){running->node->mesh, faces}, count, inputs,
                  values);
}

const void *eco_call_sample_one(eco_call *call, const eco_batch *batch, int input) {
    const void *values = NULL;
    bool sampled = eco_running_source((eco_running *)call, input) &&
                   eco_call_sample(call, batch, 1, &input, &values);
    return sampled ? values : NULL;
}

bool eco_call_program(eco_call *call, const eco_program *program, const uint8_t *mask,
                      double **results) {
    eco_running *running = (eco_running *)call;
    if (!running->frame) {
        return eco_running_misuse(running, "can call Lua only in a field or draw step");
    }
    const void **layers = ECO_TAKE(call->scratch, const void *, program->input_count);
    for (size_t i = 0; i < program->result_count; i++) {
        results[i] = ECO_TAKE(call->scratch, double, call->batch.count);
    }
    if (!layers || eco_arena_failed(call->scratch)) {
        return eco_worker_starved(running->worker);
    }
    for (size_t i = 0; i < program->input_count; i++) {
        layers[i] = eco_call_input(call, program->inputs[i]);
        if (!layers[i]) {
            return false;
        }
    }
    eco_mark mark = eco_arena_mark(call->scratch);
    eco_routine_call routine_call = {&call->batch, layers,        mask,
                                     results,      call->scratch, call->report};
    bool sound = eco_routine_run(program->routine, running->worker->machine, &routine_call);
    eco_arena_rewind(call->scratch, mark);
    if (!sound) {
        eco_report_add(call->report, ECO_NOTE, call->place, "in %s%sstage \"%s\"",
                       program->path ? program->path : "", program->path ? ", called by " : "",
                       running->node->use.name);
    }
    return sound;
}

const double *eco_call_function(eco_call *call, const eco_program *program, const uint8_t *mask) {
    double *results[ECO_MAX_RESULTS] = {NULL};
    return eco_call_program(call, program, mask, results) ? results[0] : NULL;
}

ECO_KERNEL(narrow, (const double *from, size_t count, float *restrict to), (from, count, to)) {
    for (size_t i = 0; i < count; i++) {
        to[i] = (float)from[i];
    }
}

void eco_narrow(const double *from, size_t count, float *to) {
    narrow(from, count, to);
}

bool eco_call_progress(eco_call *call, double done) {
    const eco_running *running = (const eco_running *)call;
    return eco_request_progress(running->worker->request, running->node->use.name, done);
}
