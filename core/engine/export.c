/* Runs exports: the layers that they read are evaluated together, once, and then each writes. */
#include "engine/export.h"

#include "engine/call.h"
#include "engine/manifest.h"
#include "engine/shapes.h"

#include <string.h>

/* Layers that take one part in so many of the memory budget are large. */
enum { LARGE_PARTS = 8 };

static eco_file *create(eco_call *call, const char *name, bool shared) {
    eco_running *running = (eco_running *)call;
    return running->output
               ? eco_output_create(running->output, name, shared)
               : eco_running_misuse(running, "is not an export, and cannot write files");
}

eco_file *eco_call_create(eco_call *call, const char *name) {
    return create(call, name, false);
}

eco_file *eco_call_create_shared(eco_call *call, const char *name) {
    return create(call, name, true);
}

void eco_call_note(eco_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    eco_report_vadd(call->report, ECO_NOTE, ECO_NOWHERE, format, arguments);
    va_end(arguments);
}

/* Completes the order for a request, with each of its layers once. */
static bool make_order(const eco_world *world, const eco_plan *plan, const eco_export *request,
                       eco_arena *arena, eco_order *order, eco_report *report) {
    const char **layers = ECO_TAKE(arena, const char *, request->layer_count);
    if (!layers) {
        return eco_out_of_memory(report);
    }
    *order = (eco_order){.world = world->info.name,
                         .grid = request->grid,
                         .tiling = order->tiling,
                         .height_range = {world->info.height_range[0], world->info.height_range[1]},
                         .layers = layers,
                         .format_count = request->format_count,
                         .loose_size = request->loose_size,
                         .frame_count = request->picture ? request->frame_count : 0,
                         .captions = request->captions,
                         .own_folder = "",
                         .shared_folder = ""};
    bool sound = eco_check_grid(&request->grid, report);
    for (size_t i = 0; i < request->layer_count; i++) {
        bool repeated = false;
        for (size_t earlier = 0; earlier < order->layer_count; earlier++) {
            repeated |= strcmp(layers[earlier], request->layers[i]) == 0;
        }
        if (!eco_plan_require(plan, request->layers[i], report)) {
            sound = false;
        } else if (!repeated) {
            layers[order->layer_count++] = request->layers[i];
        }
    }
    return sound;
}

static bool is_exported(const eco_plan *plan, const eco_version *version) {
    for (size_t i = plan->borrowed; i < plan->node_count; i++) {
        for (size_t input = 0; input < plan->nodes[i]->input_count; input++) {
            if (plan->nodes[i]->inputs[input].source == version) {
                return true;
            }
        }
    }
    return false;
}

/* Asks an export itself, by wiring it for that layer alone. */
static bool would_take(const eco_plan *base, const char *format, eco_order order, size_t layer) {
    order.layers += layer;
    order.layer_count = 1;
    eco_report *unheard = eco_report_create();
    eco_plan trial = {0};
    bool takes = unheard && eco_plan_exports(&trial, base, &format, 1, &order, unheard) &&
                 is_exported(&trial, eco_plan_find(base, order.layers[0]));
    eco_plan_release(&trial);
    eco_report_destroy(unheard);
    return takes;
}

/* What to do about a layer that no chosen export takes. */
static const char *cure_for(const eco_plan *base, const eco_order *order, size_t layer,
                            eco_arena *arena) {
    const char *cure = NULL;
    for (size_t i = 0; eco_registry_stage(base->registry, i); i++) {
        const eco_stage *stage = eco_registry_stage(base->registry, i)->stage;
        if (stage->kind == ECO_STAGE_EXPORT && would_take(base, stage->name, *order, layer)) {
            cure = eco_arena_format(arena, "%s%s %s", cure ? cure : "add to --export",
                                    cure ? " or" : "", stage->name);
        }
    }
    return cure ? cure : "nor can any other in \"ecotone list exports\"";
}

static bool check_all_taken(const eco_plan *plan, const eco_plan *base, const eco_order *order,
                            eco_report *report) {
    bool sound = true;
    for (size_t i = 0; i < order->layer_count; i++) {
        const eco_version *version = eco_plan_find(plan, order->layers[i]);
        if (!is_exported(plan, version)) {
            sound = eco_error(report, ECO_NOWHERE,
                              "none of the chosen exports can write \"%s\", a layer of type %s; %s",
                              order->layers[i], eco_layer_type_name(version->layer.type),
                              cure_for(base, order, i, plan->arena));
        }
    }
    return sound;
}

static bool check_point_areas(const eco_plan *plan, eco_area area, eco_report *report) {
    bool sound = true;
    for (size_t i = plan->borrowed; i < plan->node_count; i++) {
        for (size_t input = 0; input < plan->nodes[i]->input_count; input++) {
            const eco_input *from = &plan->nodes[i]->inputs[input];
            sound &= !from->source || from->on_demand ||
                     eco_check_point_area(from->source, area, report);
        }
    }
    return sound;
}

/* The layers to hold at full size. */
typedef struct holding {
    size_t count;
    const eco_version **versions;
    void **values;
    size_t bytes;
} holding;

static void *hold(holding *held, const eco_version *version, size_t pixels, eco_arena *arena) {
    for (size_t i = 0; i < held->count; i++) {
        if (held->versions[i] == version) {
            return held->values[i];
        }
    }
    held->bytes += pixels * eco_value_size(version->layer.type);
    held->versions[held->count] = version;
    held->values[held->count] = eco_arena_take(arena, pixels, eco_value_size(version->layer.type));
    return held->values[held->count++];
}

/* Evaluates what the exports read. The result has every export's inputs, one after another. */
static const void *const *evaluate_inputs(eco_worker *worker, const eco_batch *batch,
                                          const eco_grid *grid) {
    const eco_plan *plan = worker->request->plan;
    size_t total = 0;
    for (size_t i = plan->borrowed; i < plan->node_count; i++) {
        total += plan->nodes[i]->input_count;
    }
    eco_arena *arena = worker->scratch;
    const void **inputs = ECO_CLEAR(arena, const void *, total);
    holding held = {0, ECO_TAKE(arena, const eco_version *, total), ECO_TAKE(arena, void *, total)};
    bool room = inputs && held.versions && held.values;
    for (size_t i = plan->borrowed, next = 0; room && i < plan->node_count; i++) {
        for (size_t input = 0; input < plan->nodes[i]->input_count; input++, next++) {
            const eco_input *from = &plan->nodes[i]->inputs[input];
            if (eco_input_is_eager(from)) {
                inputs[next] = from->source->given ? from->source->given
                                                   : hold(&held, from->source, batch->count, arena);
            }
        }
    }
    if (eco_arena_failed(arena)) {
        eco_worker_starved(worker);
        return NULL;
    }
    eco_demand demand = {held.count, held.versions, held.values, ECO_TOP_RANK, "layers"};
    bool sound = eco_evaluate(worker, &demand, batch, grid);
    const eco_world *world = worker->request->world;
    if (held.bytes > world->options.memory_bytes / LARGE_PARTS) {
        /* Encoding them will need as much again. */
        eco_cache_shed(world->cache, 0);
    }
    return sound ? inputs : NULL;
}

static bool run_exports(eco_worker *worker, const eco_order *order, eco_output *output,
                        json_t *entries) {
    const eco_plan *plan = worker->request->plan;
    eco_batch batch;
    if (!eco_grid_batch(&order->grid, worker->scratch, &batch)) {
        return eco_worker_starved(worker);
    }
    const void *const *inputs = evaluate_inputs(worker, &batch, &order->grid);
    for (size_t i = plan->borrowed; inputs && i < plan->node_count; i++) {
        eco_running running;
        eco_running_begin(&running, worker, plan->nodes[i]);
        running.call.batch = batch;
        running.call.in = inputs;
        running.call.area = order->grid.area;
        running.call.order = order;
        running.output = output;
        running.entries = entries;
        if (!eco_call_progress(&running.call, 0) || !eco_running_run(&running) ||
            !eco_output_flush(output) || !eco_call_progress(&running.call, 1)) {
            return false;
        }
        inputs += plan->nodes[i]->input_count;
    }
    return inputs != NULL;
}

static void write_all(eco_request *request, const eco_order *order, eco_output *output) {
    eco_worker *worker = request->worker;
    json_t *entries = json_object();
    if (!entries) {
        eco_worker_starved(worker);
        return;
    }
    /* So that only the first failure is reported, be it a stage's or a file's. */
    eco_report *report = output->report;
    output->report = worker->report;
    json_t *manifest = run_exports(worker, order, output, entries)
                           ? eco_manifest(request, order, entries, worker->report)
                           : NULL;
    if (!manifest || !output->destination->commit(output, manifest)) {
        eco_worker_fail(worker);
    }
    output->report = report;
    json_decref(manifest);
    json_decref(entries);
}

/* The world's plan, with the caller's picture for its only layer. NULL after an error. */
static const eco_plan *plan_picture(const eco_world *world, const eco_export *request,
                                    eco_arena *arena, eco_report *report) {
    static const eco_stage stage = {.kind = ECO_STAGE_DRAW};
    static const eco_node caller = {.stage = &stage};
    if (request->layer_count != 1) {
        eco_error(report, ECO_NOWHERE, "a picture needs one name, in the request's layers");
        return NULL;
    }
    eco_version layer = {.layer = {request->layers[0], ECO_COLORS, .drawn = true},
                         .node = &caller,
                         .given = request->picture};
    const eco_version *kept = eco_arena_copy(arena, &layer, 1, 1, sizeof layer);
    const eco_version **layers = eco_arena_copy(arena, &kept, 1, 1, sizeof *layers);
    eco_plan *plan = eco_arena_copy(arena, &world->plan, 1, 1, sizeof *plan);
    if (!kept || !layers || !plan) {
        eco_out_of_memory(report);
        return NULL;
    }
    plan->layers = layers;
    plan->layer_count = 1;
    return plan;
}

bool eco_export_plan(eco_planned_export *planned, eco_world *world, const eco_export *request,
                     eco_tiling tiling, eco_report *report) {
    /* The plan outlasts its requests, and releasing it runs the plugins' code. */
    *planned =
        (eco_planned_export){eco_world_retain(world), eco_arena_create(), .order.tiling = tiling};
    if (!planned->arena) {
        return eco_out_of_memory(report);
    }
    eco_order *order = &planned->order;
    eco_plan *plan = &planned->plan;
    const eco_plan *base =
        request->picture ? plan_picture(world, request, planned->arena, report) : &world->plan;
    bool sound = base && make_order(world, base, request, planned->arena, order, report);
    bool wired = order->layers && eco_plan_exports(plan, base, request->formats,
                                                   request->format_count, order, report);
    return wired && sound && check_all_taken(plan, base, order, report) &&
           check_point_areas(plan, request->grid.area, report);
}

bool eco_export_write(const eco_planned_export *planned, eco_output *output,
                      const eco_listener *listener) {
    if (!output) {
        return false;
    }
    eco_request request;
    if (eco_request_begin(&request, planned->world, &planned->plan, listener)) {
        write_all(&request, &planned->order, output);
    }
    bool sound = eco_request_end(&request);
    eco_output_close(output);
    return sound;
}

void eco_export_release(eco_planned_export *planned) {
    eco_plan_release(&planned->plan);
    eco_arena_destroy(planned->arena);
    eco_world_close(planned->world);
}

static eco_output *open_output(const eco_export *request, eco_report *report) {
    return request->receiver.receive ? eco_output_to_caller(&request->receiver, report)
                                     : eco_output_to_folder(request->folder, report);
}

bool eco_world_export(eco_world *world, const eco_export *request, const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    eco_planned_export planned;
    eco_tiling alone = {request->grid.area, 1, 1};
    bool sound = eco_export_plan(&planned, world, request, alone, listener->report) &&
                 eco_export_write(&planned, open_output(request, listener->report), listener);
    eco_export_release(&planned);
    return sound;
}
